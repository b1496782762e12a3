/* The segment, its heap, the pools in it, and the copy kernels. */
#include "shm/copy.h"
#include "shm/heap.h"
#include "shm/pool.h"
#include "shm/swap.h"

#include "test/unit/unit.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

static struct segment segment;

static void open_segment(void)
{
    ck_assert(segment_create(&segment));
    ck_assert(heap_init(&segment, sizeof(struct heap)));
}

static bool is_filled(const char *data, size_t bytes, char value)
{
    return bytes == 0 || (data[0] == value && memcmp(data, data + 1, bytes - 1) == 0);
}

static int64_t bytes_with_pages(void)
{
    struct stat file;
    ck_assert_int_eq(fstat(segment.fd, &file), 0);
    return (int64_t)file.st_blocks * 512;
}

/* The kernel shows the name that a deleted file had, and "#INODE" if it had none. */
START_TEST(the_segment_never_has_a_name_to_leave_behind)
{
    open_segment();
    char link[64];
    char name[256] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", segment.fd);
    ck_assert(readlink(link, name, sizeof name - 1) > 0);
    ck_assert_msg(strstr(name, "/#") || strstr(name, "/memfd:"), "it was %s", name);
}
END_TEST

START_TEST(blocks_are_zeroed_and_never_overlap)
{
    enum { BLOCKS = 64 };
    shm_offset blocks[BLOCKS] = {0};
    size_t sizes[BLOCKS] = {0};
    open_segment();
    for (uint64_t step = 0; step < 1000; step++) {
        int i = (int)(mix64(step) % BLOCKS);
        if (blocks[i]) {
            ck_assert(is_filled(segment_at(&segment, blocks[i]), sizes[i], (char)(i + 1)));
            heap_free(&segment, blocks[i], sizes[i]);
        }
        sizes[i] = mix64(~step) % ((size_t)2 << step % 19);
        blocks[i] = heap_allocate(&segment, sizes[i]);
        char *data = segment_at(&segment, blocks[i]);
        ck_assert(blocks[i] % LINE_PAIR == 0 && is_filled(data, sizes[i], 0));
        ck_assert(segment_offset_of(&segment, data, sizes[i]) == blocks[i]);
        memset(data, i + 1, sizes[i]);
    }
    ck_assert(segment_offset_of(&segment, blocks, 1) == 0);
}
END_TEST

START_TEST(a_large_block_gives_its_pages_back)
{
    const size_t bytes = 40 * MIB; /* more than the first zone */
    open_segment();
    shm_offset block = heap_allocate(&segment, bytes);
    memset((char *)segment_at(&segment, block) + bytes - 8 * MIB, 1, 8 * MIB);
    heap_free(&segment, block, bytes);
    ck_assert_int_lt(bytes_with_pages(), 5 * MIB);
    ck_assert(heap_try_allocate(&segment, SIZE_MAX / 2) == 0);
}
END_TEST

START_TEST(small_blocks_freed_in_any_order_merge_and_give_their_pages_back)
{
    enum { BLOCKS = 8191, BYTES = 3000, STRIDE = 2731 };
    static shm_offset blocks[BLOCKS];
    open_segment();
    for (int i = 0; i < BLOCKS; i++) {
        blocks[i] = heap_allocate(&segment, BYTES);
        memset(segment_at(&segment, blocks[i]), 1, BYTES);
    }
    for (int i = 0; i < BLOCKS; i++)
        heap_free(&segment, blocks[i * STRIDE % BLOCKS], BYTES);
    ck_assert_int_lt(bytes_with_pages(), HEAP_WARM_BYTES + MIB);

    shm_offset large = heap_allocate(&segment, BLOCKS * BYTES);
    ck_assert_int_lt(bytes_with_pages(), MIB);
    ck_assert_int_eq(large, blocks[0]);
    ck_assert(is_filled(segment_at(&segment, large), BLOCKS * BYTES, 0));
}
END_TEST

START_TEST(a_block_that_is_freed_for_reuse_keeps_its_pages)
{
    open_segment();
    ck_assert(!heap_try_reuse(&segment, MIB));
    heap_allocate(&segment, 1);
    shm_offset block = heap_allocate(&segment, MIB);
    memset(segment_at(&segment, block), 1, MIB);
    for (int round = 0; round < 100; round++) {
        heap_free_for_reuse(&segment, block, MIB);
        ck_assert_int_eq(heap_try_reuse(&segment, MIB), block);
    }
    ck_assert(is_filled(segment_at(&segment, block), MIB, 1));
}
END_TEST

enum { MODEL_UNITS = 512 };

static shm_offset lowest_fit_in_model(const bool *is_free, shm_offset base, int units,
                                      bool in_pages)
{
    for (int first = 0; first + units <= MODEL_UNITS;
         first += in_pages ? EXTENT_PAGE / LINE_PAIR : 1)
        if (!memchr(is_free + first, false, (size_t)units))
            return base + (shm_offset)first * LINE_PAIR;
    return 0;
}

/* Half of the units lie in the first zone, and half in the second. */
START_TEST(extents_agree_with_a_table_of_flags)
{
    enum { NODE_BYTES = MODEL_UNITS * sizeof(struct extent), HALF = MODEL_UNITS / 2 };
    bool is_free[MODEL_UNITS] = {false};
    open_segment();
    shm_offset nodes = heap_allocate(&segment, NODE_BYTES);
    struct extents extents = {&segment, &(struct extent_store){0, {nodes, nodes + NODE_BYTES}},
                              &(struct extent_set){0}};
    shm_offset base = segment_zone_end(0) - HALF * LINE_PAIR;
    for (uint64_t step = 0; step < 20000; step++) {
        int unit = (int)(mix64(step) % MODEL_UNITS);
        struct span span = {base + unit * LINE_PAIR, base + (unit + 1) * LINE_PAIR};
        if (!is_free[unit])
            extents_add(extents, span);
        else if (step % 4 == 0)
            extents_cut(extents, span);
        is_free[unit] = !is_free[unit] || step % 4 != 0;

        int units = 1 + (int)(mix64(~step) % 24);
        bool in_pages = step % 3 == 0;
        shm_offset expected = 0;
        for (int half = 1; half >= 0; half--) {
            bool in_zone[MODEL_UNITS] = {false};
            memcpy(in_zone + half * HALF, is_free + half * HALF, HALF);
            shm_offset fit = lowest_fit_in_model(in_zone, base, units, in_pages);
            expected = fit ? fit : expected;
        }
        if (extents_find(extents, (uint64_t)units * LINE_PAIR, in_pages) != expected)
            ck_abort_msg("step %d", (int)step);
    }
}
END_TEST

static void *take(struct pool *pool, uint32_t bytes, bool may_use_spares, struct piece *piece)
{
    return pool_make_room(pool, bytes, may_use_spares) ? pool_take(pool, bytes, piece) : NULL;
}

START_TEST(a_pool_reuses_only_returned_chunks)
{
    struct pool pool;
    struct piece pieces[3];
    open_segment();
    pool_init(&pool, &segment, 2 * POOL_CHUNK_BYTES, POOL_CHUNK_BYTES);
    void *first = take(&pool, POOL_CHUNK_BYTES, false, &pieces[0]);
    void *second = take(&pool, POOL_CHUNK_BYTES, false, &pieces[1]);
    ck_assert(first && second && first != second);
    ck_assert_ptr_null(take(&pool, 1, false, &pieces[2]));
    pool_return(second, &pieces[1]);
    ck_assert_ptr_eq(take(&pool, POOL_CHUNK_BYTES, false, &pieces[2]), second);
    void *spare = take(&pool, 1, true, &pieces[2]);
    ck_assert(spare && spare != first && spare != second);
    ck_assert_ptr_null(take(&pool, POOL_CHUNK_BYTES, true, &pieces[2]));
    free(pool.issued);
}
END_TEST

/* Returns the chunk, or 0 if the writer had none. */
static shm_offset send_piece(struct swap *writer, struct swap *reader)
{
    shm_offset chunk = swap_has_chunk(writer) ? swap_take(writer) : 0;
    if (reader)
        swap_note_read(reader, chunk);
    return chunk;
}

START_TEST(chunks_are_swapped_only_where_data_flows_both_ways_and_stay_few)
{
    enum { PROCESSES = 3, MOST_KEPT = 4, PIECES = 1000 };
    _Atomic int32_t count = 0;
    struct swap first, second, third;
    open_segment();
    swap_init(&first, &segment, &count, PROCESSES, MOST_KEPT);
    second = third = first;
    for (int piece = 0; piece < PIECES; piece++)
        ck_assert(!send_piece(&first, &second));

    shm_offset chunk = send_piece(&second, &first);
    ck_assert(chunk && send_piece(&first, &second) == chunk);
    ck_assert(send_piece(&second, &third) == chunk && count == 1);

    /* The end of a pipeline frees what it cannot keep. */
    for (int piece = 0; piece < PIECES; piece++) {
        send_piece(&first, &second);
        send_piece(&second, &third);
    }
    ck_assert_int_eq(count, MOST_KEPT);

    /* Messages that nobody receives hold theirs. */
    for (int piece = 0; piece < PIECES; piece++) {
        send_piece(&first, &second);
        send_piece(&second, NULL);
    }
    ck_assert_int_eq(count, PROCESSES * MOST_KEPT);
}
END_TEST

static bool copies_exactly(copy_kernel *copy, size_t bytes, size_t shift)
{
    static char from[5000], to[5000];
    for (size_t i = 0; i < bytes + 3; i++)
        from[i] = (char)(mix64(i) | 1);
    memset(to, 0, sizeof to);
    copy(to + shift, from + 3, bytes);
    return is_filled(to, shift, 0) && memcmp(to + shift, from + 3, bytes) == 0 &&
           is_filled(to + shift + bytes, sizeof to - shift - bytes, 0);
}

START_TEST(every_kernel_copies_every_length_and_alignment)
{
    int wrong = 0;
    for (size_t bytes = 0; bytes < 4800; bytes += bytes < 600 ? 1 : 241) {
        for (size_t shift = 0; shift < CACHE_LINE; shift += 7) {
            wrong += !copies_exactly(copy_bytes, bytes, shift);
            for (enum simd_level level = 0; level <= cpu_simd_level(); level++)
                for (enum store_kind kind = 0; kind < STORE_KIND_COUNT; kind++)
                    wrong += bytes > COPY_INLINE_BYTES &&
                             !copies_exactly(copy_kernel_for(level, kind), bytes, shift);
        }
    }
    ck_assert_int_eq(wrong, 0);
}
END_TEST

/* False also where the CPU cannot tell. */
static bool has_dirty_wide_registers(void)
{
    unsigned in_use = 0;
#if defined(__x86_64__)
    enum { STATE_LEAF = 0xd, TELLS_STATE_IN_USE = 4, UPPER_HALVES = 4 };
    unsigned features = 0, unused;
    if (__get_cpuid_count(STATE_LEAF, 1, &features, &unused, &unused, &unused) &&
        features & TELLS_STATE_IN_USE)
        __asm__ volatile("xgetbv" : "=a"(in_use), "=d"(unused) : "c"(1));
    in_use &= UPPER_HALVES;
#endif
    return in_use;
}

START_TEST(no_kernel_leaves_the_programs_sse_code_slow)
{
    static char from[KIB], to[KIB];
    memset(from, 1, sizeof from);
    for (enum store_kind kind = 0; kind < STORE_KIND_COUNT; kind++) {
        copy_kernel_for(cpu_simd_level(), kind)(to, from, sizeof from);
        ck_assert(!has_dirty_wide_registers());
    }
}
END_TEST

UNIT_MAIN(the_segment_never_has_a_name_to_leave_behind, blocks_are_zeroed_and_never_overlap,
          a_large_block_gives_its_pages_back,
          small_blocks_freed_in_any_order_merge_and_give_their_pages_back,
          a_block_that_is_freed_for_reuse_keeps_its_pages, extents_agree_with_a_table_of_flags,
          a_pool_reuses_only_returned_chunks,
          chunks_are_swapped_only_where_data_flows_both_ways_and_stay_few,
          every_kernel_copies_every_length_and_alignment,
          no_kernel_leaves_the_programs_sse_code_slow)
