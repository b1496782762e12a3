/* Every one of many communicators runs every form without messages. Their boards are small, there
 * is none before the first collective, and later communicators get the memory of freed ones. */
#include "segment.h"
#include "test/jobs/coll/counter.h"

enum { COMMS = 500, CALLS_FOR_A_BOARD = 5, COUNT = 30, MOST_BYTES_PER_RANK = 16 * 1024 };

static int in[2 * COUNT], out[2 * COUNT];
static const int counts[] = {COUNT, COUNT}, starts[] = {0, COUNT};
static MPI_Op user_op;

static void add(void *left, void *right, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < *count; i++)
        ((int *)right)[i] += ((int *)left)[i];
}

static void call_every_form(MPI_Comm comm)
{
    MPI_Request request;
    MPI_Allreduce(in, out, COUNT, MPI_INT, user_op, comm);
    MPI_Exscan(in, out, COUNT, MPI_INT, MPI_SUM, comm);
    MPI_Allgatherv(in, COUNT, MPI_INT, out, counts, starts, MPI_INT, comm);
    MPI_Alltoallv(in, counts, starts, MPI_INT, out, counts, starts, MPI_INT, comm);
    MPI_Igatherv(in, COUNT, MPI_INT, out, counts, starts, MPI_INT, 0, comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Allreduce_init(in, out, COUNT, MPI_INT, MPI_SUM, comm, MPI_INFO_NULL, &request);
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
}

static int64_t settled_bytes(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    int64_t bytes = segment_bytes();
    MPI_Barrier(MPI_COMM_WORLD);
    return bytes;
}

/* Returns how much shared memory grew through the use of new communicators. */
static int64_t use_communicators(void)
{
    static MPI_Comm comms[COMMS];
    for (int i = 0; i < COMMS; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
    int64_t before = settled_bytes();
    for (int i = 0; i < COMMS * CALLS_FOR_A_BOARD; i++)
        call_every_form(comms[i % COMMS]);

    struct counter counter = counter_start("short_messages", MPI_T_PVAR_CLASS_COUNTER);
    for (int i = 0; i < COMMS; i++)
        call_every_form(comms[i]);
    EXPECT_EQUAL(counter_stop(counter), 0);
    int64_t growth = settled_bytes() - before;
    for (int i = 0; i < COMMS; i++)
        MPI_Comm_free(&comms[i]);
    return growth;
}

int main(void)
{
    job_start();
    MPI_Op_create(add, true, &user_op);
    /* This takes the staging area round once, so that it has all its pages. */
    for (int i = 0; i < 4 * COMMS; i++)
        call_every_form(MPI_COMM_WORLD);
    int64_t growth = use_communicators();
    EXPECT(growth > COMMS * 1024 && growth < COMMS * world_size * MOST_BYTES_PER_RANK);
    int64_t after_first = settled_bytes();
    use_communicators();
    use_communicators();
    EXPECT(settled_bytes() < after_first + growth * 3 / 2);
    MPI_Op_free(&user_op);
    return job_finish();
}
