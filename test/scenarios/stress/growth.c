/* Holds many objects of a kind, and prints the bytes that they took. Callgrind counts the
 * instructions of each measure_growth(). Usage: growth SUBJECT COUNT [SUBJECT COUNT]... */
#include "test/jobs/job.h"

#include <malloc.h>

enum { MOST = 10000 };

static int numbers[MOST];
static MPI_Request requests[MOST];
static int next, previous;
static int64_t held_bytes;

/* Private and shared. */
static int64_t bytes_in_use(void)
{
    char status[4096] = "";
    FILE *file = fopen("/proc/self/status", "r");
    EXPECT(file && fread(status, 1, sizeof status - 1, file) > 0 && fclose(file) == 0);
    int64_t shared = 1024 * strtoll(strstr(status, "RssShmem:") + strlen("RssShmem:"), NULL, 10);
    struct mallinfo2 heap = mallinfo2();
    return shared + (int64_t)(heap.uordblks + heap.hblkhd);
}

/* Matched in the order that is worst for a plain queue. */
static void posted_requests(int count)
{
    for (int i = 0; i < count; i++)
        MPI_Irecv(&numbers[i], 1, MPI_INT, i % 2 ? previous : MPI_ANY_SOURCE, i, MPI_COMM_WORLD,
                  &requests[i]);
    held_bytes = bytes_in_use();
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = count - 1; i >= 0; i--)
        MPI_Send(&i, 1, MPI_INT, next, i, MPI_COMM_WORLD);
    MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
    EXPECT_EQUAL(numbers[count - 1], count - 1);
}

static void unmatched_sends(int count)
{
    for (int i = 0; i < count; i++)
        MPI_Issend(NULL, 0, MPI_INT, next, i, MPI_COMM_WORLD, &requests[i]);
    MPI_Probe(previous, count - 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    held_bytes = bytes_in_use();
    for (int i = count - 1; i >= 0; i--)
        MPI_Recv(NULL, 0, MPI_INT, i % 2 ? previous : MPI_ANY_SOURCE, i, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
}

/* Half of them are schedules, and half meet on a board. */
static void pending_collectives(int count)
{
    for (int i = 0; i < count; i++) {
        numbers[i] = i;
        (i % 2 ? MPI_Iallreduce : MPI_Iscan)(MPI_IN_PLACE, &numbers[i], 1, MPI_INT, MPI_SUM,
                                             MPI_COMM_WORLD, &requests[i]);
    }
    held_bytes = bytes_in_use();
    MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
    EXPECT_EQUAL(numbers[count - 1], (count - 1) * world_size);
}

static void communicators(int count)
{
    static MPI_Comm comms[MOST];
    for (int i = 0; i < count; i++) {
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
        MPI_Barrier(comms[i]);
    }
    held_bytes = bytes_in_use();
    for (int i = 0; i < count; i++)
        MPI_Comm_free(&comms[i]);
}

static void datatype_blocks(int count)
{
    static int lengths[MOST];
    static MPI_Aint offsets[MOST];
    static MPI_Datatype parts[MOST];
    static char memory[16 * MOST];
    static char packed[16 * MOST];
    for (int i = 0; i < count; i++) {
        lengths[i] = 1 + i % 3;
        offsets[i] = 16L * i;
        parts[i] = i % 2 ? MPI_INT : MPI_SHORT;
    }
    MPI_Datatype type;
    MPI_Aint position = 0;
    MPI_Type_create_struct(count, lengths, offsets, parts, &type);
    MPI_Type_commit(&type);
    held_bytes = bytes_in_use();
    MPI_Pack_external("external32", memory, 1, type, packed, sizeof packed, &position);
    MPI_Type_free(&type);
}

static void windows(int count)
{
    static MPI_Win wins[MOST];
    for (int i = 0; i < count; i++) {
        void *base;
        if (i % 2)
            MPI_Win_allocate(8, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &wins[i]);
        else
            MPI_Win_create(&numbers[i], sizeof(int), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &wins[i]);
        MPI_Win_fence(0, wins[i]);
        MPI_Put(&count, 1, MPI_INT, next, 0, 1, MPI_INT, wins[i]);
        MPI_Win_fence(0, wins[i]);
    }
    held_bytes = bytes_in_use();
    for (int i = 0; i < count; i++)
        MPI_Win_free(&wins[i]);
}

static void measure_growth(void (*hold)(int count), int count)
{
    int64_t before = bytes_in_use();
    hold(count);
    if (world_rank == 0)
        printf("%" PRId64 "\n", held_bytes - before);
}

static const struct {
    const char *name;
    void (*hold)(int count);
} subjects[] = {
    {"posted_requests", posted_requests},         {"unmatched_sends", unmatched_sends},
    {"pending_collectives", pending_collectives}, {"communicators", communicators},
    {"datatype_blocks", datatype_blocks},         {"windows", windows},
};

int main(int argc, char **argv)
{
    job_start();
    next = (world_rank + 1) % world_size;
    previous = (world_rank + world_size - 1) % world_size;
    for (int word = 1; word + 1 < argc; word += 2)
        for (int i = 0; i < LENGTH(subjects); i++)
            if (strcmp(argv[word], subjects[i].name) == 0)
                measure_growth(subjects[i].hold, (int)strtol(argv[word + 1], NULL, 10));
    return job_finish();
}
