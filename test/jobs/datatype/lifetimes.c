/* A type that is freed while any kind of operation uses it lives until that ends, and the gaps of
 * a receive buffer are never written. The settings make malloc() spoil what is freed.
 *
 * Ranks: 2 with MALLOC_PERTURB_=165 GLIBC_TUNABLES=glibc.malloc.tcache_count=0
 */
#include "test/jobs/job.h"

enum { COUNT = 40000, GAP = -1, CALLS_FOR_A_BOARD = 8 };

static int sent[2 * COUNT], received[2 * COUNT];
static int other;

/* Each starts to move the even elements of rank 0's `sent` to those of rank 1's `received`. */
typedef void starter(MPI_Datatype evens, MPI_Comm comm, MPI_Request *request);

static void persistent(MPI_Datatype evens, MPI_Comm comm, MPI_Request *request)
{
    if (world_rank == 0)
        MPI_Ssend_init(sent, 1, evens, other, 0, comm, request);
    else
        MPI_Recv_init(received, 1, evens, other, 0, comm, request);
}

static void partitioned(MPI_Datatype evens, MPI_Comm comm, MPI_Request *request)
{
    if (world_rank == 0)
        MPI_Psend_init(sent, 1, 1, evens, other, 0, comm, MPI_INFO_NULL, request);
    else
        MPI_Precv_init(received, 1, 1, evens, other, 0, comm, MPI_INFO_NULL, request);
}

static void probed(MPI_Datatype evens, MPI_Comm comm, MPI_Request *request)
{
    MPI_Message message;
    if (world_rank == 0) {
        MPI_Issend(sent, 1, evens, other, 0, comm, request);
    } else {
        MPI_Mprobe(other, 0, comm, &message, MPI_STATUS_IGNORE);
        MPI_Imrecv(received, 1, evens, &message, request);
    }
}

static void exchange(MPI_Datatype evens, MPI_Comm comm, MPI_Request *request)
{
    MPI_Isendrecv(sent, 1, evens, other, 0, received, 1, evens, other, 0, comm, request);
}

static void broadcast(MPI_Datatype evens, MPI_Comm comm, MPI_Request *request)
{
    MPI_Ibcast(world_rank == 0 ? sent : received, 1, evens, 0, comm, request);
}

static void persistent_broadcast(MPI_Datatype evens, MPI_Comm comm, MPI_Request *request)
{
    MPI_Bcast_init(world_rank == 0 ? sent : received, 1, evens, 0, comm, MPI_INFO_NULL, request);
}

static void all_to_all(MPI_Datatype evens, MPI_Comm comm, MPI_Request *request)
{
    static const int counts[2][2] = {{0, 1}, {1, 0}};
    static const int displacements[2] = {0};
    static MPI_Datatype types[2];
    types[0] = types[1] = evens;
    MPI_Ialltoallw(sent, counts[world_rank], displacements, types, received, counts[world_rank],
                   displacements, types, comm, request);
}

/* The operation is given the type's handle, which must still be good. */
static void keep_left(void *in, void *inout, int *count, MPI_Datatype *type)
{
    int bytes;
    MPI_Type_size(*type, &bytes);
    EXPECT(bytes == COUNT * sizeof(int) && *count == 1);
    for (int i = 0; i < 2 * COUNT; i += 2)
        ((int *)inout)[i] = ((const int *)in)[i];
}

static void reduction(MPI_Datatype evens, MPI_Comm comm, MPI_Request *request)
{
    MPI_Op op;
    MPI_Op_create(keep_left, false, &op);
    MPI_Iallreduce(sent, received, 1, evens, op, comm, request);
    MPI_Op_free(&op);
}

static MPI_Datatype prepare(void)
{
    for (int i = 0; i < 2 * COUNT; i++) {
        sent[i] = world_rank == 0 ? i : 0;
        received[i] = GAP;
    }
    MPI_Datatype evens;
    MPI_Type_vector(COUNT, 1, 2, MPI_INT, &evens);
    MPI_Type_commit(&evens);
    return evens;
}

static void expect_evens(void)
{
    for (int i = 0; world_rank == 1 && i < 2 * COUNT; i++)
        EXPECT_EQUAL(received[i], i % 2 ? GAP : i);
}

static void outlive(starter *start, MPI_Comm comm)
{
    MPI_Request request;
    MPI_Datatype evens = prepare();
    start(evens, comm, &request);
    MPI_Type_free(&evens);
    if (start == persistent || start == partitioned || start == persistent_broadcast)
        MPI_Start(&request);
    if (start == partitioned && world_rank == 0)
        MPI_Pready(0, request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (request != MPI_REQUEST_NULL)
        MPI_Request_free(&request);
    expect_evens();
}

static void outlive_in_a_window(bool gets)
{
    MPI_Win win;
    MPI_Datatype evens = prepare();
    MPI_Win_create(gets ? sent : received, sizeof sent, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    if (gets && world_rank == 1)
        MPI_Get(received, 1, evens, other, 0, 1, evens, win);
    if (!gets && world_rank == 0)
        MPI_Accumulate(sent, 1, evens, other, 0, 1, evens, MPI_REPLACE, win);
    MPI_Type_free(&evens);
    MPI_Win_fence(0, win);
    MPI_Win_free(&win);
    expect_evens();
}

/* The predefined pairs have padding too. */
static void reduce_pairs(int count, MPI_Comm comm)
{
    static struct pair {
        short value, padding;
        int index;
    } mine[COUNT], best[COUNT];
    for (int i = 0; i < count; i++) {
        mine[i] = (struct pair){(short)((i + world_rank) % 2), 0, world_rank};
        best[i].padding = GAP;
    }
    MPI_Allreduce(mine, best, count, MPI_SHORT_INT, MPI_MINLOC, comm);
    for (int i = 0; i < count; i++)
        EXPECT(best[i].value == 0 && best[i].padding == GAP && best[i].index == i % 2);
}

int main(void)
{
    job_start();
    other = 1 - world_rank;
    starter *const starters[] = {persistent, partitioned,          probed,     exchange,
                                 broadcast,  persistent_broadcast, all_to_all, reduction};
    for (int barriers = 0; barriers <= CALLS_FOR_A_BOARD; barriers += CALLS_FOR_A_BOARD) {
        MPI_Comm comm;
        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
        for (int i = 0; i < barriers; i++)
            MPI_Barrier(comm);
        reduce_pairs(2, comm);
        reduce_pairs(COUNT, comm);
        for (int i = 0; i < LENGTH(starters); i++)
            outlive(starters[i], comm);
        MPI_Comm_free(&comm);
    }
    outlive_in_a_window(true);
    outlive_in_a_window(false);
    return job_finish();
}
