/* Seeded random type trees, against an interpreter that lists every byte. */
#include "dtype/external32.h"
#include "dtype/parts.h"
#include "test/unit/unit.h"

enum { TREES = 1500, MOST_BYTES = 1500, MOST_BLOCKS = 70, ORIGIN = 64 * KIB, UNTOUCHED = 0xee };

/* Check reports every passed assertion to its parent, which is slow in an inner loop. */
#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition))                                                                          \
            ck_abort_msg("tree %d: %s", tree, #condition);                                         \
    } while (0)

static int tree;
static uint64_t random_state;
static struct dtype basics[4];

static struct {
    int64_t byte_count, basic_count;
    int64_t offsets[MOST_BYTES];
    const struct dtype *basics[MOST_BYTES];
} listing;

static unsigned char memory[2 * ORIGIN], expected[2 * ORIGIN];

static int64_t random_in(int64_t low, int64_t high)
{
    return low + (int64_t)(mix64(++random_state) % (uint64_t)(high - low + 1));
}

static void init_basics(void)
{
    dtype_init_basic(&basics[0], "char", FAMILY_INTEGER, FORMAT_INT8, 1);
    dtype_init_basic(&basics[1], "short", FAMILY_INTEGER, FORMAT_INT16, 2);
    dtype_init_basic(&basics[2], "long", FAMILY_INTEGER, FORMAT_INT64, 4);
    dtype_init_basic(&basics[3], "float", FAMILY_REAL, FORMAT_FLOAT, 4);
}

static struct dtype *create(struct shape shape)
{
    struct dtype *type = NULL;
    REQUIRE(dtype_create(shape, &type) == DTYPE_MADE);
    return type;
}

/* Half of the distances are the ones that let runs and loops merge. */
static struct dtype *random_type(int depth)
{
    if (depth == 0)
        return dtype_retain(&basics[random_in(0, 3)]);
    struct dtype *parts[] = {random_type(depth - 1), random_type((int)random_in(0, depth - 1))};
    struct dtype_block blocks[MOST_BLOCKS];
    int64_t count =
        random_in(0, 1) ? 1 : random_in(0, depth == 1 && random_in(0, 3) == 0 ? MOST_BLOCKS : 4);
    bool is_regular = random_in(0, 2) == 0;
    int64_t end = random_in(-8, 8);
    for (int64_t i = 0; i < count; i++) {
        int64_t gap = random_in(0, 1) ? 0 : random_in(-30, 30);
        int64_t length = random_in(0, depth == 1 && count < 3 ? 40 : 3);
        blocks[i] = is_regular ? (struct dtype_block){end + 3, 2, parts[0]}
                               : (struct dtype_block){end + gap, length, parts[random_in(0, 1)]};
        end = blocks[i].offset + blocks[i].count * blocks[i].type->extent;
    }
    struct shape shape = {blocks, count, .repeat = random_in(0, 1) ? 1 : random_in(0, 9)};
    shape.stride = count > 0 && random_in(0, 1) ? end - blocks[0].offset : random_in(-99, 99);
    shape.resized = random_in(0, 3) == 0;
    shape.lb = random_in(-9, 9);
    shape.extent = random_in(0, 1) ? shape.repeat * shape.stride : random_in(-40, 40);
    struct dtype *type = create(shape);
    dtype_release(parts[0]);
    dtype_release(parts[1]);
    return type;
}

static void list_bytes(const struct dtype *type, int64_t count, int64_t origin)
{
    const struct shape *shape = &type->shape;
    for (int64_t element = 0; element < count && type->size > 0;
         element++, origin += type->extent) {
        if (type->name) {
            listing.basics[listing.basic_count++] = type;
            for (int64_t i = 0; i < type->size; i++)
                listing.offsets[listing.byte_count++] = origin + i;
        }
        for (int64_t round = 0; round < shape->repeat; round++)
            for (int64_t i = 0; i < shape->block_count; i++)
                list_bytes(shape->blocks[i].type, shape->blocks[i].count,
                           origin + round * shape->stride + shape->blocks[i].offset);
    }
}

static void for_random_buffers(void (*check)(struct buffer buffer))
{
    init_basics();
    for (tree = 0; tree < TREES;) {
        struct buffer buffer = {memory + ORIGIN, random_in(1, 9),
                                random_type((int)random_in(1, 4))};
        struct run span = dtype_span(buffer.type, buffer.count);
        if (buffer_bytes(buffer) <= MOST_BYTES && llabs(span.offset) + span.bytes < ORIGIN) {
            listing.byte_count = listing.basic_count = 0;
            list_bytes(buffer.type, buffer.count, ORIGIN);
            REQUIRE(listing.byte_count == buffer_bytes(buffer));
            for (int64_t i = 0; i < listing.byte_count; i++)
                memory[listing.offsets[i]] = (unsigned char)random_in(0, UINT8_MAX);
            check(buffer);
            tree++;
        }
        dtype_release(buffer.type);
    }
}

static void check_packing(struct buffer buffer)
{
    unsigned char wanted[MOST_BYTES + 1];
    unsigned char packed[MOST_BYTES + 1];
    int64_t bytes = listing.byte_count;
    for (int64_t i = 0; i < bytes; i++)
        wanted[i] = memory[listing.offsets[i]];
    wanted[bytes] = UNTOUCHED;
    for (int64_t cut = 0; cut <= bytes; cut++) {
        struct cursor cursor;
        memset(packed, UNTOUCHED, sizeof packed);
        cursor_open(&cursor, buffer);
        cursor_pack(&cursor, packed, cut);
        REQUIRE(packed[cut] == UNTOUCHED);
        cursor_pack(&cursor, packed + cut, bytes - cut);
        REQUIRE(memcmp(packed, wanted, (size_t)bytes + 1) == 0);
    }
}

START_TEST(packing_resumes_at_every_byte)
{
    for_random_buffers(check_packing);
}

/* Bytes may be listed twice, so each gets a value that depends on its place alone. */
static void check_unpacking(struct buffer buffer)
{
    unsigned char packed[MOST_BYTES];
    int64_t bytes = random_in(0, 1) ? listing.byte_count : random_in(0, listing.byte_count);
    memset(memory, UNTOUCHED, sizeof memory);
    memset(expected, UNTOUCHED, sizeof expected);
    for (int64_t i = 0; i < bytes; i++)
        packed[i] = expected[listing.offsets[i]] = (unsigned char)(listing.offsets[i] % 199);

    struct cursor cursor;
    cursor_open(&cursor, buffer);
    int64_t chunk = random_in(1, 1 << random_in(0, 11));
    for (int64_t done = 0; done < bytes; done += chunk)
        cursor_unpack(&cursor, packed + done, min64(chunk, bytes - done));
    REQUIRE(memcmp(memory, expected, sizeof memory) == 0);
}

START_TEST(unpacking_writes_only_the_data)
{
    for_random_buffers(check_unpacking);
}

static void check_runs(struct buffer buffer)
{
    const struct layout *layout = dtype_layout(buffer.type);
    struct layout *copy = memcpy(allocate((size_t)layout->bytes), layout, (size_t)layout->bytes);
    struct cursor cursor;
    cursor_open_layout(&cursor, NULL, copy);
    cursor_seek(&cursor, random_in(0, listing.byte_count));
    for (int64_t at = cursor.position; at < listing.byte_count;) {
        struct run run = cursor_next_run(&cursor, listing.byte_count - at);
        REQUIRE(run.bytes > 0);
        for (int64_t i = 0; i < run.bytes; i++)
            REQUIRE(listing.offsets[at++] == ORIGIN + run.offset + i);
    }
    free(copy);
}

START_TEST(a_copied_layout_gives_the_runs)
{
    for_random_buffers(check_runs);
}

static void check_signatures(struct buffer buffer)
{
    struct signature sum = SIGNATURE_EMPTY;
    for (int64_t i = 0; i < listing.basic_count; i++) {
        struct signature next = listing.basics[i]->signature;
        for (enum measure measure = IN_BYTES; measure < MEASURE_COUNT; measure++) {
            int64_t limit = sum.length[measure] + random_in(0, next.length[measure] - 1);
            struct signature prefix = signature_prefix(buffer.type, measure, limit);
            REQUIRE(memcmp(&prefix, &sum, sizeof sum) == 0);
        }
        int64_t count;
        REQUIRE(signature_basic_at(buffer.type, sum.length[IN_BYTES], &count) == listing.basics[i]);
        REQUIRE(count > 0);
        REQUIRE(listing.basics[i + min64(count, listing.basic_count - i) - 1] == listing.basics[i]);
        REQUIRE(signature_join(sum, next).hash != sum.hash);
        sum = signature_join(sum, next);
    }
}

START_TEST(signatures_of_every_prefix)
{
    for_random_buffers(check_signatures);
}

static void check_external32(struct buffer buffer)
{
    unsigned char external[MOST_BYTES] = {0};
    int64_t bytes = buffer.count * external32_size(buffer.type);
    struct cursor cursor;
    cursor_open(&cursor, buffer);
    for (int64_t done = 0; done < bytes;)
        done += external32_convert(&cursor, buffer.type, PACKING, external + done,
                                   min64(bytes - done, random_in(4, 50)));

    const int64_t *offsets = listing.offsets;
    const unsigned char *next = external;
    for (int64_t i = 0; i < listing.basic_count; offsets += listing.basics[i++]->size)
        for (int64_t byte = external32_size(listing.basics[i]) - 1; byte >= 0; byte--)
            REQUIRE(*next++ == memory[offsets[byte]]);
}

START_TEST(external32_is_big_endian_in_any_chunks)
{
    for_random_buffers(check_external32);
}

static struct dtype *vector_of(int64_t count, int64_t length, int64_t stride, struct dtype *part)
{
    return create((struct shape){&(struct dtype_block){0, length, part}, 1, count, stride,
                                 .in_extents = true});
}

START_TEST(copying_between_scattered_buffers)
{
    enum { COUNT = 3000 };
    static float from[2 * COUNT];
    static float to[2 * COUNT];
    init_basics();
    for (int i = 0; i < 2 * COUNT; i++)
        from[i] = (float)i;
    struct dtype *singles = vector_of(COUNT, 1, 2, &basics[3]);
    struct dtype *triples = vector_of(COUNT / 3, 3, 4, &basics[3]);
    buffer_copy((struct buffer){to, 1, triples}, (struct buffer){from, 1, singles});
    for (int i = 0; i < COUNT; i++)
        REQUIRE(to[i / 3 * 4 + i % 3] == from[2 * i] && to[i / 3 * 4 + 3] == 0);
    dtype_release(singles);
    dtype_release(triples);
}

static void check_strided(struct buffer buffer)
{
    listing.byte_count = listing.basic_count = 0;
    list_bytes(buffer.type, buffer.count, ORIGIN);
    for (int64_t i = 0; i < listing.byte_count; i++)
        memory[listing.offsets[i]] = (unsigned char)random_in(0, UINT8_MAX);
    check_packing(buffer);
    check_unpacking(buffer);
    dtype_release(buffer.type);
}

START_TEST(every_block_size_at_near_and_far_strides)
{
    init_basics();
    for (tree = 1; tree <= 140; tree++) {
        check_strided(
            (struct buffer){memory + ORIGIN, 1, vector_of(9, tree, tree + 1, &basics[0])});
        check_strided((struct buffer){memory + ORIGIN, 1, vector_of(9, tree, -512, &basics[0])});
    }
}

static struct dtype *resized(struct dtype *part, int64_t extent)
{
    struct dtype *type = create(
        (struct shape){&(struct dtype_block){0, 1, part}, 1, 1, .resized = true, .extent = extent});
    dtype_release(part);
    return type;
}

/* Short and long columns, at an aliasing stride and at another. */
START_TEST(columns_of_a_matrix)
{
    init_basics();
    for (tree = 0; tree < 8; tree++) {
        int64_t rows = tree & 1 ? 33 : 2, columns = tree & 1 ? 5 : 70;
        struct dtype *column = vector_of(rows, 8, tree & 2 ? KIB : -600, &basics[0]);
        check_strided(
            (struct buffer){memory + ORIGIN, columns, resized(column, tree & 4 ? 8 : -8)});
    }
}

START_TEST(regular_nests_compile_to_one_loop)
{
    init_basics();
    struct dtype *row = vector_of(1000, 1, 2, &basics[3]);
    struct dtype *plane =
        create((struct shape){&(struct dtype_block){0, 1, row}, 1, 1000000, .stride = 8000});
    struct dtype *padded = create((struct shape){&(struct dtype_block){0, 1, plane}, 1, 1,
                                                 .resized = true, .extent = 8000000000});
    const struct layout *layout = dtype_layout(padded);
    ck_assert_int_eq(layout->bytes, sizeof *layout);
    ck_assert_int_eq(layout->root.stride, 8);
    dtype_release(row);
    dtype_release(plane);
    dtype_release(padded);
}

START_TEST(shared_parts_compile_once)
{
    init_basics();
    struct dtype *type = vector_of(2, 1, 2, &basics[0]);
    for (int level = 0; level < 50; level++) {
        struct dtype *half = type;
        struct dtype_block blocks[] = {{0, 1, half}, {half->extent + 1, 1, half}};
        type = create((struct shape){blocks, 2, .repeat = 1});
        dtype_release(half);
    }
    ck_assert_int_lt(dtype_layout(type)->bytes, 10 * KIB);
    struct cursor cursor;
    cursor_open(&cursor, (struct buffer){NULL, 1, type});
    cursor_seek(&cursor, type->size - 1);
    ck_assert_int_eq(cursor_next_run(&cursor, 1).offset, type->extent - 1);
    dtype_release(type);
}

static int64_t external_bytes(struct dtype *basic, void *context)
{
    (void)context;
    return external32_size(basic);
}

START_TEST(rescaling_keeps_byte_distances)
{
    init_basics();
    struct dtype *longs = vector_of(3, 1, 2, &basics[2]);
    struct dtype_block blocks[] = {{0, 1, longs}, {100, 1, &basics[0]}};
    struct dtype *mixed = create((struct shape){blocks, 2, .repeat = 1});
    struct dtype *stored;
    ck_assert_int_eq(dtype_rescale(mixed, external_bytes, NULL, &stored), DTYPE_MADE);
    ck_assert_int_eq(stored->size, 13);
    ck_assert_int_eq(stored->extent, 101);
    struct cursor cursor;
    cursor_open(&cursor, (struct buffer){NULL, 1, stored});
    const int64_t offsets[] = {0, 8, 16, 100};
    for (size_t i = 0; i < ARRAY_LENGTH(offsets); i++)
        ck_assert_int_eq(cursor_next_run(&cursor, 4).offset, offsets[i]);
    dtype_release(longs);
    dtype_release(mixed);
    dtype_release(stored);
}

UNIT_MAIN(packing_resumes_at_every_byte, unpacking_writes_only_the_data,
          a_copied_layout_gives_the_runs, signatures_of_every_prefix,
          external32_is_big_endian_in_any_chunks, copying_between_scattered_buffers,
          every_block_size_at_near_and_far_strides, columns_of_a_matrix,
          regular_nests_compile_to_one_loop, shared_parts_compile_once,
          rescaling_keeps_byte_distances)
