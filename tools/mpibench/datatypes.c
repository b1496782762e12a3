/* Ping-pong with derived datatypes. A size counts the data, and not the gaps. */
#include "p2p.h"
#include "pattern.h"

#include <stdlib.h>
#include <string.h>

enum { WORD = 4 };

/* Each layout repeats one unit. */
struct layout {
    int unit_extent;
    uint32_t data_words; /* a bit for each word of the unit that is not a gap */
    MPI_Datatype (*create)(int units);
};

static MPI_Datatype type;

static MPI_Datatype create_column(int units)
{
    MPI_Datatype column;
    MPI_Type_vector(units, 1, 4, MPI_DOUBLE, &column);
    return column;
}

static MPI_Datatype create_blocks(int units)
{
    MPI_Datatype blocks;
    MPI_Type_vector(units, 8, 16, MPI_DOUBLE, &blocks);
    return blocks;
}

static MPI_Datatype create_subarray(int units)
{
    int whole[] = {units, 4, 4}, part[] = {units, 2, 2}, start[] = {0, 1, 1};
    MPI_Datatype subarray;
    MPI_Type_create_subarray(3, whole, part, start, MPI_ORDER_C, MPI_DOUBLE, &subarray);
    return subarray;
}

/* Every block is listed, as it would be for an unstructured mesh. */
static MPI_Datatype create_indexed(int units)
{
    int *lengths = allocate(2 * (size_t)units, sizeof(int));
    int *starts = allocate(2 * (size_t)units, sizeof(int));
    for (int block = 0; block < 2 * units; block++) {
        lengths[block] = block % 2 ? 3 : 1;
        starts[block] = block / 2 * 8 + block % 2 * 3;
    }
    MPI_Datatype indexed;
    MPI_Type_indexed(2 * units, lengths, starts, MPI_DOUBLE, &indexed);
    free(lengths);
    free(starts);
    return indexed;
}

static MPI_Datatype create_structs(int units)
{
    int lengths[] = {1, 1, 1};
    MPI_Aint offsets[] = {0, 8, 16};
    MPI_Datatype members[] = {MPI_INT32_T, MPI_DOUBLE, MPI_INT32_T}, one, array;
    MPI_Type_create_struct(LENGTH(members), lengths, offsets, members, &one);
    MPI_Type_create_hvector(units, 1, 24, one, &array);
    MPI_Type_free(&one);
    return array;
}

static void plan_layout(struct bench *bench)
{
    const struct layout *layout = bench->benchmark->detail;
    bench->operations = 2;
    bench->send_bytes = bench->receive_bytes =
        (size_t)(bench->bytes / bench->benchmark->unit) * (size_t)layout->unit_extent;
}

static void open_layout(struct bench *bench)
{
    const struct layout *layout = bench->benchmark->detail;
    type = layout->create(bench->bytes / bench->benchmark->unit);
    MPI_Type_commit(&type);
}

static void fill_with_leaders_data(struct bench *bench)
{
    pattern_fill(pattern_of(bench, bench->rank & ~1, 0), bench->send, bench->send_bytes);
}

static void run_layout(struct bench *bench, int64_t steps)
{
    ping_pong(bench, steps, 1, type);
}

static bool has_data_and_gaps(struct bench *bench, int64_t steps)
{
    (void)steps;
    const struct layout *layout = bench->benchmark->detail;
    uint32_t data_words = partner_of(bench) == MPI_PROC_NULL ? 0 : layout->data_words;
    char gap[WORD];
    memset(gap, CLEARED_BYTE, sizeof gap);
    for (size_t unit = 0; unit < bench->receive_bytes; unit += (size_t)layout->unit_extent) {
        for (int word = 0; word < layout->unit_extent / WORD; word++) {
            size_t offset = unit + (size_t)word * WORD;
            const char *expected = data_words >> word & 1 ? bench->send + offset : gap;
            if (memcmp(bench->receive + offset, expected, WORD) != 0)
                return false;
        }
    }
    return true;
}

static void close_layout(struct bench *bench)
{
    (void)bench;
    MPI_Type_free(&type);
}

static const struct family layouts = {
    .plan = plan_layout,
    .open = open_layout,
    .fill = fill_with_leaders_data,
    .run = run_layout,
    .has_right_data = has_data_and_gaps,
    .close = close_layout,
};

const struct benchmark datatype_benchmarks[] = {
    {"type_column", "Latency of a vector of every fourth double", &layouts, 8,
     .detail = &(const struct layout){32, 0x3, create_column}},
    {"type_blocks", "Latency of a vector of 64-byte blocks", &layouts, 64,
     .detail = &(const struct layout){128, 0xFFFF, create_blocks}},
    {"type_subarray", "Latency of the core of an N by 4 by 4 array", &layouts, 32,
     .detail = &(const struct layout){128, 0x3C3C00, create_subarray}},
    {"type_indexed", "Latency of a list of blocks of 1 and 3 doubles", &layouts, 32,
     .detail = &(const struct layout){64, 0xFC3, create_indexed}},
    {"type_struct", "Latency of an array of padded structures", &layouts, 16,
     .detail = &(const struct layout){24, 0x1D, create_structs}},
    {0},
};
