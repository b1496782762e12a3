/* Uses MPI_Alloc_mem in a way that the first argument names, and prints a number of MiB. */
#include "test/scenarios/coll/segment.h"

enum { MIB = 1 << 20 };

/* No more than 16 MiB is ever live. Gives what stays after all is freed. */
static int64_t changing_sizes(int64_t largest)
{
    enum { LIVE_BYTES = 16 * MIB, SMALLEST = 1024 };
    static void *blocks[LIVE_BYTES / SMALLEST];
    for (int64_t bytes = SMALLEST; bytes < largest; bytes *= 3) {
        for (int64_t i = 0; i < LIVE_BYTES / bytes; i++) {
            MPI_Alloc_mem(bytes, MPI_INFO_NULL, &blocks[i]);
            memset(blocks[i], 1, (size_t)bytes);
        }
        for (int first = 0; first < 2; first++)
            for (int64_t i = first; i < LIVE_BYTES / bytes; i += 2)
                MPI_Free_mem(blocks[i]);
    }
    return segment_bytes();
}

enum { SAMPLE_BYTES = 100000 };

static void receive_samples(void)
{
    static char sample[SAMPLE_BYTES];
    for (MPI_Status status = {.MPI_TAG = 1}; status.MPI_TAG > 0;) {
        MPI_Recv(sample, SAMPLE_BYTES, MPI_BYTE, 0, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
        EXPECT(status.MPI_TAG == 0 || has_pattern(sample, SAMPLE_BYTES, status.MPI_TAG));
    }
}

static void send_sample(char *buffer, int seed)
{
    fill_pattern(buffer, SAMPLE_BYTES, seed);
    MPI_Send(buffer, SAMPLE_BYTES, MPI_BYTE, 1, seed, MPI_COMM_WORLD);
}

/* As realloc() would, rank 0 holds the old and the new buffer at once. It sends from each to rank
 * 1, which never allocates. Gives the last size. */
static int64_t growing_buffer(int64_t largest)
{
    if (world_rank == 1) {
        receive_samples();
        return 0;
    }
    void *buffer = NULL;
    int64_t bytes = largest >> 6;
    for (void *next; bytes < largest; buffer = next) {
        int64_t wanted = bytes + bytes / 2 < largest ? bytes + bytes / 2 : largest;
        if (MPI_Alloc_mem(wanted, MPI_INFO_NULL, &next) != MPI_SUCCESS)
            break;
        MPI_Free_mem(buffer);
        bytes = wanted;
        send_sample(next, (int)(bytes / MIB));
    }
    MPI_Send(NULL, 0, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    return bytes;
}

/* Gives how much it could get and use, in blocks of one size, up to 64 MiB. */
static int64_t until_refused(int64_t bytes)
{
    int64_t total = 0;
    for (void *block; total < 64 * MIB; total += bytes) {
        int error = MPI_Alloc_mem(bytes, MPI_INFO_NULL, &block);
        if (error) {
            EXPECT_CLASS(error, MPI_ERR_NO_MEM);
            break;
        }
        memset(block, 1, (size_t)bytes);
    }
    return total;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int64_t (*run)(int64_t bytes);
    } uses[] = {{"changing_sizes", changing_sizes},
                {"growing_buffer", growing_buffer},
                {"until_refused", until_refused}};
    job_start();
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    /* A test may change the machine once the job has started. */
    EXPECT(argc == 3 || (argc == 4 && system(argv[3]) == 0));
    for (int i = 0; i < LENGTH(uses); i++)
        if (strcmp(argv[1], uses[i].name) == 0)
            printf("%" PRId64 "\n", uses[i].run(strtoll(argv[2], NULL, 10)) / MIB);
    return job_finish();
}
