/* Random views, checked against a model of who owns each byte of the file.
 *
 * Ranks: 1 2 5
 */
#include "test/jobs/io/scratch.h"

enum { TILE = 5000, HOLE_BYTE = 0xEE, UNTOUCHED = 0x55, DISPLACEMENT = 13 };
enum method { INDEPENDENT, COLLECTIVE, NONBLOCKING_COLLECTIVE, METHOD_COUNT };

/* The rank that sees each byte of a tile, or world_size for a hole. */
static int owners[TILE];

static void set_random_view(MPI_File file, uint64_t *random, int longest_run, bool has_holes)
{
    static int lengths[TILE], starts[TILE];
    int count = 0;
    for (int start = 0, length; start < TILE; start += length) {
        int owner = random_below(random, world_size + has_holes);
        length = 1 + random_below(random, longest_run < TILE - start ? longest_run : TILE - start);
        for (int i = 0; i < length; i++)
            owners[start + i] = owner;
        starts[count] = start;
        lengths[count] = length;
        count += owner == world_rank;
    }
    MPI_Datatype runs, tile;
    MPI_Type_indexed(count, lengths, starts, MPI_BYTE, &runs);
    MPI_Type_create_resized(runs, 0, TILE, &tile);
    MPI_Type_free(&runs);
    adopt_view(file, DISPLACEMENT, MPI_BYTE, tile, "native");
}

/* This rank's bytes among the first `limit`, `stride` apart in memory. Returns their number. */
static int lay_out(unsigned char *memory, int stride, int limit, int seed)
{
    int count = 0;
    for (int i = 0; i < limit; i++)
        if (owners[i % TILE] == world_rank)
            memory[(size_t)count++ * stride] = pattern_byte(i, seed);
    return count;
}

static int64_t transfer(MPI_File file, enum method method, bool writes, void *memory, int count,
                        MPI_Datatype datatype)
{
    MPI_Status status;
    MPI_Request request;
    if (method == INDEPENDENT && writes)
        MPI_File_write_at(file, 0, memory, count, datatype, &status);
    else if (method == INDEPENDENT)
        MPI_File_read_at(file, 0, memory, count, datatype, &status);
    else if (method == COLLECTIVE && writes)
        MPI_File_write_at_all(file, 0, memory, count, datatype, &status);
    else if (method == COLLECTIVE)
        MPI_File_read_at_all(file, 0, memory, count, datatype, &status);
    else if (writes)
        MPI_File_iwrite_at_all(file, 0, memory, count, datatype, &request);
    else
        MPI_File_iread_at_all(file, 0, memory, count, datatype, &request);
    if (method == NONBLOCKING_COLLECTIVE)
        MPI_Wait(&request, &status);
    return count_in(&status, MPI_BYTE);
}

/* Rank 0 does this behind MPI's back, while the others are already writing. */
static void write_holes(int bytes)
{
    static unsigned char filler[TILE];
    memset(filler, HOLE_BYTE, TILE);
    int fd = open("data", O_WRONLY);
    int length = 0;
    for (int i = 0; i <= bytes; i++) {
        bool is_hole = i < bytes && owners[i % TILE] == world_size;
        if (length > 0 && (!is_hole || length == TILE)) {
            EXPECT_EQUAL(pwrite(fd, filler, length, DISPLACEMENT + i - length), length);
            length = 0;
        }
        length += is_hole;
    }
    close(fd);
}

static void check_contents(int bytes, int seed)
{
    unsigned char *whole = job_allocate(bytes + 1);
    EXPECT_EQUAL(read_plainly(whole, bytes + 1, DISPLACEMENT), bytes);
    for (int i = 0; i < bytes; i++)
        EXPECT_EQUAL(whole[i], owners[i % TILE] == world_size ? HOLE_BYTE : pattern_byte(i, seed));
    free(whole);
}

/* The file is cut at `kept` bytes, and a read for all of them gets just what is left. */
static void check_reading(MPI_File file, enum method method, MPI_Datatype item, int stride,
                          int count, int kept, int seed)
{
    size_t memory_bytes = (size_t)count * stride;
    unsigned char *expected = memset(job_allocate(memory_bytes), UNTOUCHED, memory_bytes);
    unsigned char *memory = memset(job_allocate(memory_bytes), UNTOUCHED, memory_bytes);
    int left = lay_out(expected, stride, kept, seed);
    MPI_File_set_size(file, DISPLACEMENT + kept);
    EXPECT_EQUAL(transfer(file, method, false, memory, count, item), left);
    EXPECT(memcmp(memory, expected, memory_bytes) == 0);

    MPI_Offset position;
    MPI_File_seek(file, 0, MPI_SEEK_END);
    MPI_File_get_position(file, &position);
    EXPECT_EQUAL(position, left);
    if (left > 0) {
        MPI_Offset last;
        MPI_File_get_byte_offset(file, left - 1, &last);
        while (owners[(kept - 1) % TILE] != world_rank)
            kept--;
        EXPECT_EQUAL(last, DISPLACEMENT + kept - 1);
    }
    free(expected);
    free(memory);
}

static void check_view(MPI_File file, int seed, int longest_run, int bytes)
{
    uint64_t random = seed;
    enum method method = seed % METHOD_COUNT;
    int stride = 1 + seed % 2;
    MPI_Datatype item;
    MPI_Type_create_resized(MPI_BYTE, 0, stride, &item);
    MPI_Type_commit(&item);
    MPI_File_set_size(file, 0);
    set_random_view(file, &random, longest_run, seed % 5 != 0);

    unsigned char *memory = job_allocate((size_t)bytes * stride);
    int count = lay_out(memory, stride, bytes, seed);
    if (world_rank == 0)
        write_holes(bytes);
    EXPECT_EQUAL(transfer(file, method, true, memory, count, item), count);
    free(memory);
    MPI_Barrier(MPI_COMM_WORLD);
    if (world_rank == seed % world_size)
        check_contents(bytes, seed);

    check_reading(file, method, item, stride, count, bytes, seed);
    check_reading(file, method, item, stride, count, random_below(&random, bytes), seed);
    MPI_Type_free(&item);
}

/* All ranks write the same bytes, whose sum would fill the holes between them. */
static void check_overlap(MPI_File file)
{
    char text[] = "................";
    MPI_Datatype every_other;
    MPI_File_set_view(file, 0, MPI_CHAR, MPI_CHAR, "native", MPI_INFO_NULL);
    MPI_File_write_all(file, text, 16, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_Type_create_resized(MPI_CHAR, 0, 2, &every_other);
    adopt_view(file, 0, MPI_CHAR, every_other, "native");
    MPI_File_write_all(file, "abcdefgh", 8, MPI_CHAR, MPI_STATUS_IGNORE);
    read_plainly(text, 16, 0);
    EXPECT(strcmp(text, "a.b.c.d.e.f.g.h.") == 0);
}

/* A file that is only read may show the same byte twice. */
static void check_repeating_view(void)
{
    char text[9] = "";
    MPI_File file;
    MPI_Datatype repeats;
    MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
    MPI_Type_create_indexed_block(4, 1, (int[]){0, 0, 2, 2}, MPI_CHAR, &repeats);
    adopt_view(file, 0, MPI_CHAR, repeats, "native");
    MPI_File_read_all(file, text, 8, MPI_CHAR, MPI_STATUS_IGNORE);
    EXPECT(strcmp(text, "aabb....") == 0);
    MPI_File_close(&file);
}

int main(void)
{
    job_start();
    enter_scratch_folder();
    MPI_File file = open_scratch_file();
    for (int seed = 0; seed < 6; seed++)
        check_view(file, seed, 5, 12345);
    for (int seed = 6; seed < 12; seed++)
        check_view(file, seed, 4000, 700001);
    /* More than the windows in the segment hold at once. */
    check_view(file, 16, 300, 3000001);
    check_overlap(file);
    check_repeating_view();
    MPI_File_close(&file);
    leave_scratch_folder();
    return job_finish();
}
