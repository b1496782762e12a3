/* Runs its arguments as steps on a window of ints. "1:put" is a step of rank 1 alone, and "fence"
 * one of every rank. Accesses go to the first int of rank 0, and flags are its last. The steps that
 * send and receive lead from rank 1 to rank 2, or back. */
#include "turns.h"

enum { INTS = 32, FLAG = INTS - 1, MAX_STEPS = 1024 };

static MPI_Win win;
static int *memory;
static MPI_Request request;

/* Each step has buffers of its own. */
static int buffers[MAX_STEPS][INTS], *in, *out;

static bool is(const char *step, const char *name)
{
    return strcmp(step, name) == 0;
}

static void put_every_other(int displacement)
{
    MPI_Datatype comb;
    MPI_Type_vector(INTS / 2, 1, 2, MPI_INT, &comb);
    MPI_Type_commit(&comb);
    MPI_Put(in, INTS / 2, MPI_INT, 0, displacement, 1, comb, win); /* put_every_other */
    MPI_Type_free(&comb);
}

static void put_twice(int change)
{
    for (int i = 0; i < 2; i++) {
        *in += change;
        MPI_Put(in, 1, MPI_INT, 0, 0, 1, MPI_INT, win); /* twice */
        MPI_Win_flush_local(0, win);
    }
}

static void get_twice(void)
{
    MPI_Get(out, 1, MPI_INT, 0, 0, 1, MPI_INT, win); /* first_get */
    MPI_Get(out, 1, MPI_INT, 0, 0, 1, MPI_INT, win); /* second_get */
}

static bool transfer(const char *step)
{
    if (is(step, "put"))
        MPI_Put(in, 1, MPI_INT, 0, 0, 1, MPI_INT, win); /* put */
    else if (is(step, "get"))
        MPI_Get(out, 1, MPI_INT, 0, 0, 1, MPI_INT, win); /* get */
    else if (is(step, "rput"))
        MPI_Rput(in, 1, MPI_INT, 0, 0, 1, MPI_INT, win, &request); /* rput */
    else if (is(step, "rget"))
        MPI_Rget(out, 1, MPI_INT, 0, 0, 1, MPI_INT, win, &request); /* rget */
    else if (is(step, "put_even") || is(step, "put_odd"))
        put_every_other(is(step, "put_odd"));
    else if (is(step, "put_same") || is(step, "put_changed"))
        put_twice(is(step, "put_changed"));
    else if (is(step, "get_twice"))
        get_twice();
    else if (is(step, "put_flag"))
        MPI_Put(in, 1, MPI_INT, 0, FLAG, 1, MPI_INT, win); /* put_flag */
    else if (is(step, "get_into_window"))
        MPI_Get(memory, 1, MPI_INT, 2, 0, 1, MPI_INT, win); /* get_into_window */
    else
        return false;
    return true;
}

static bool accumulate(const char *step)
{
    if (is(step, "sum"))
        MPI_Accumulate(in, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, win); /* sum */
    else if (is(step, "max"))
        MPI_Accumulate(in, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_MAX, win); /* max */
    else if (is(step, "sum_float"))
        MPI_Accumulate((void *)in, 1, MPI_FLOAT, 0, 0, 1, MPI_FLOAT, MPI_SUM, win); /* sum_float */
    else if (is(step, "peek"))
        MPI_Fetch_and_op(NULL, out, MPI_INT, 0, 0, MPI_NO_OP, win); /* peek */
    else if (is(step, "swap"))
        MPI_Compare_and_swap(in, in + 1, out, MPI_INT, 0, 0, win); /* swap */
    else if (is(step, "count"))
        MPI_Fetch_and_op(in, out, MPI_INT, 0, FLAG, MPI_SUM, win);
    else
        return false;
    return true;
}

static bool touch(const char *step)
{
    if (is(step, "load"))
        *out = memory[0]; /* load */
    else if (is(step, "store"))
        memory[0] = 1; /* store */
    else if (is(step, "store_next"))
        memory[1] = 1;
    else if (is(step, "store_odd"))
        for (int i = INTS - 1; i > 0; i -= 2)
            memory[i] = i; /* store_odd */
    else if (is(step, "store_next_door"))
        memory[-INTS] = 1; /* store_next_door */
    else if (is(step, "clear"))
        memset(memory, 0, INTS * sizeof *memory); /* clear */
    else if (is(step, "poll"))
        while (!((volatile int *)memory)[FLAG]) /* poll */
            usleep(200);
    else if (is(step, "receive_into_window"))
        MPI_Recv(memory, 1, MPI_INT, 2, 1, WORLD, MPI_STATUS_IGNORE); /* receive_into_window */
    else if (is(step, "send_to_0"))
        MPI_Send(in, 1, MPI_INT, 0, 1, WORLD);
    else if (is(step, "broadcast_window"))
        MPI_Bcast(memory, 1, MPI_INT, 0, WORLD); /* broadcast_window */
    else
        return false;
    return true;
}

static void open_with(int (*open)(MPI_Group, int, MPI_Win), int count, const int *ranks)
{
    MPI_Group all, group;
    MPI_Win_get_group(win, &all);
    MPI_Group_incl(all, count, ranks, &group);
    open(group, 0, win);
    MPI_Group_free(&group);
    MPI_Group_free(&all);
}

static bool synchronize(const char *step)
{
    if (is(step, "fence"))
        MPI_Win_fence(0, win);
    else if (is(step, "lock") || is(step, "share"))
        MPI_Win_lock(is(step, "lock") ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, 0, 0, win);
    else if (is(step, "unlock"))
        MPI_Win_unlock(0, win);
    else if (is(step, "lock_all"))
        MPI_Win_lock_all(0, win);
    else if (is(step, "unlock_all"))
        MPI_Win_unlock_all(win);
    else if (is(step, "flush"))
        MPI_Win_flush(0, win);
    else if (is(step, "flush_local"))
        MPI_Win_flush_local(0, win);
    else if (is(step, "sync"))
        MPI_Win_sync(win);
    else if (is(step, "post"))
        open_with(MPI_Win_post, 2, (int[]){1, 2});
    else if (is(step, "start"))
        open_with(MPI_Win_start, 1, (int[]){0});
    else if (is(step, "complete"))
        MPI_Win_complete(win);
    else if (is(step, "end_post"))
        MPI_Win_wait(win);
    else
        return false;
    return true;
}

static bool communicate(const char *step)
{
    if (is(step, "send"))
        MPI_Send(in, 1, MPI_INT, 2, 1, WORLD);
    else if (is(step, "irecv"))
        MPI_Irecv(out, 1, MPI_INT, 1, 1, WORLD, &request);
    else if (is(step, "ssend_back"))
        MPI_Ssend(in, 1, MPI_INT, 1, 1, WORLD);
    else if (is(step, "send_back"))
        MPI_Send(in, 1, MPI_INT, 1, 1, WORLD);
    else if (is(step, "receive_back"))
        MPI_Recv(out, 1, MPI_INT, 2, 1, WORLD, MPI_STATUS_IGNORE);
    else if (is(step, "probe"))
        MPI_Probe(1, 1, WORLD, MPI_STATUS_IGNORE);
    else if (is(step, "iprobe"))
        MPI_Iprobe(1, 1, WORLD, out, MPI_STATUS_IGNORE);
    else if (is(step, "wait"))
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    else if (is(step, "barrier"))
        MPI_Barrier(WORLD);
    else if (is(step, "ibarrier"))
        MPI_Ibarrier(WORLD, &request);
    else if (is(step, "broadcast_1") || is(step, "broadcast_2"))
        MPI_Bcast(in, 1, MPI_INT, is(step, "broadcast_1") ? 1 : 2, WORLD);
    else if (is(step, "reduce_1") || is(step, "reduce_2"))
        MPI_Reduce(in, out, 1, MPI_INT, MPI_SUM, is(step, "reduce_1") ? 1 : 2, WORLD);
    else
        return false;
    return true;
}

static bool persist(const char *step)
{
    if (is(step, "receive_init"))
        MPI_Recv_init(out, 1, MPI_INT, 1, 1, WORLD, &request);
    else if (is(step, "barrier_init"))
        MPI_Barrier_init(WORLD, MPI_INFO_NULL, &request);
    else if (is(step, "send_parts"))
        MPI_Psend_init(in, 1, 1, MPI_INT, 2, 1, WORLD, MPI_INFO_NULL, &request);
    else if (is(step, "receive_parts"))
        MPI_Precv_init(out, 1, 1, MPI_INT, 1, 1, WORLD, MPI_INFO_NULL, &request);
    else if (is(step, "begin"))
        MPI_Start(&request);
    else if (is(step, "ready"))
        MPI_Pready(0, request);
    else if (is(step, "free"))
        MPI_Request_free(&request);
    else
        return false;
    return true;
}

/* "1>2" is a message, and "1~2" a turn. */
static void take(const char *step)
{
    int rank = step[0] - '0';
    if (step[1] == '>')
        pass_message(rank, step[2] - '0');
    else if (step[1] == '~')
        pass_turn(rank, step[2] - '0');
    else if (step[1] != ':')
        EXPECT(transfer(step) || accumulate(step) || touch(step) || synchronize(step) ||
               communicate(step) || persist(step));
    else if (rank == world_rank)
        take(step + 2);
}

static void open_window(const char *flavor)
{
    static int private_memory[INTS];
    memory = private_memory;
    if (is(flavor, "create"))
        MPI_Win_create(memory, sizeof private_memory, sizeof(int), MPI_INFO_NULL, WORLD, &win);
    else if (is(flavor, "shared"))
        MPI_Win_allocate_shared(sizeof private_memory, sizeof(int), MPI_INFO_NULL, WORLD, &memory,
                                &win);
    else
        MPI_Win_allocate(sizeof private_memory, sizeof(int), MPI_INFO_NULL, WORLD, &memory, &win);
    memset(memory, 0, sizeof private_memory);
    MPI_Barrier(WORLD);
}

/* The steps "allocate", "create" and "shared" start over with a new window, and one of them comes
 * first. */
int main(int argc, char **argv)
{
    EXPECT(argc <= MAX_STEPS);
    job_start();
    open_window(argv[1]);
    for (int i = 2; i < argc; i++) {
        in = buffers[i];
        out = in + INTS - 1;
        *in = 1;
        if (is(argv[i], "allocate") || is(argv[i], "create") || is(argv[i], "shared")) {
            MPI_Win_free(&win);
            open_window(argv[i]);
        } else {
            take(argv[i]);
        }
    }
    MPI_Win_free(&win);
    return job_finish();
}
