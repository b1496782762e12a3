/* Cycles through collectives and window locks in which the last rank, which stays outside MPI, has
 * a part, and jobs that only look like them. */
#include "acts.h"

#include <unistd.h>

/* Longer than the detector needs. */
enum { DELAY_MICROSECONDS = 2000 * 1000, MOST_PAIRS = 6 };

static bool is_last(void)
{
    return world_rank == world_size - 1;
}

/* Gives each pair of ranks a communicator with the last rank, which gets them all. */
static void make_trios(MPI_Comm *trios)
{
    for (int pair = 0; pair < world_size / 2; pair++) {
        bool is_member = is_last() || world_rank / 2 == pair;
        MPI_Comm_split(WORLD, is_member ? 0 : MPI_UNDEFINED, 0, &trios[pair]);
    }
}

static MPI_Win make_window(MPI_Comm comm)
{
    MPI_Win win;
    MPI_Win_allocate(0, 1, MPI_INFO_NULL, comm, &(void *){NULL}, &win);
    return win;
}

/* Each even rank needs its odd neighbour to enter a collective, and that one wants a message. */
static void collectives(void)
{
    MPI_Comm trios[MOST_PAIRS] = {0};
    make_trios(trios);
    MPI_Win win = trios[0] != MPI_COMM_NULL ? make_window(trios[0]) : MPI_WIN_NULL;
    MPI_Barrier(WORLD);
    if (is_last())
        pause();
    MPI_Comm trio = trios[world_rank / 2];
    int own = 0, all[3];
    if (world_rank % 2)
        receive_int(world_rank - 1, 0);
    else if (world_rank == 0)
        MPI_Win_fence(0, win);
    else if (world_rank == 2)
        MPI_Barrier(WORLD);
    else if (world_rank == 4)
        MPI_Allreduce(&own, all, 1, MPI_INT, MPI_SUM, trio);
    else if (world_rank == 6)
        MPI_Bcast(&own, 1, MPI_INT, 1, trio);
    else if (world_rank == 8)
        MPI_Gather(&own, 1, MPI_INT, all, 1, MPI_INT, 0, trio);
    else
        MPI_Allgatherv(&own, 1, MPI_INT, all, (int[]){1, 1, 1}, (int[]){0, 1, 2}, MPI_INT, trio);
}

static void lock(int type, int target, MPI_Win win)
{
    MPI_Win_lock(type, target, 0, win);
}

/* Ranks 0 and 1 take two locks in opposite orders. Rank 2 holds all of another window, for which
 * rank 3 waits. Rank 6 could share the lock of rank 4, but has queued behind rank 5. Rank 7 exposes
 * its window to rank 8 and the last rank. */
static void locks(void)
{
    MPI_Win win = make_window(WORLD), other = make_window(WORLD);
    MPI_Group everybody, origins;
    MPI_Win_get_group(win, &everybody);
    MPI_Group_incl(everybody, 2, (int[]){8, 9}, &origins);
    if (world_rank < 2)
        lock(MPI_LOCK_EXCLUSIVE, world_rank, win);
    else if (world_rank == 2)
        MPI_Win_lock_all(0, other);
    else if (world_rank == 4)
        lock(MPI_LOCK_SHARED, 4, win);
    else if (world_rank == 7)
        MPI_Win_post(origins, 0, win);
    MPI_Barrier(WORLD);

    if (world_rank < 2) {
        lock(world_rank ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, 1 - world_rank, win);
    } else if (world_rank == 2) {
        receive_int(3, 0);
    } else if (world_rank == 3) {
        lock(MPI_LOCK_EXCLUSIVE, 0, other);
    } else if (world_rank == 4) {
        receive_int(6, 0);
    } else if (world_rank == 5) {
        lock(MPI_LOCK_EXCLUSIVE, 4, win);
    } else if (world_rank == 6) {
        for (;; usleep(1000)) {
            lock(MPI_LOCK_SHARED, 4, win);
            MPI_Win_unlock(4, win);
        }
    } else if (world_rank == 7) {
        MPI_Win_wait(win);
    } else if (world_rank == 8) {
        receive_int(7, 0);
    } else {
        pause();
    }
}

/* Each odd rank has left a collective, or need not have entered it, and wants a message. */
static void collectives_that_need_only_the_busy_rank(void)
{
    MPI_Comm trios[MOST_PAIRS] = {0};
    make_trios(trios);
    int own = 0, all[3];
    if (is_last())
        usleep(DELAY_MICROSECONDS);
    else if (world_rank == 1)
        receive_int(0, 0);
    if (trios[0] != MPI_COMM_NULL)
        MPI_Bcast(&own, 1, MPI_INT, 2, trios[0]);
    if (trios[1] != MPI_COMM_NULL)
        MPI_Reduce(&own, all, 1, MPI_INT, MPI_SUM, 0, trios[1]);
    if (trios[2] != MPI_COMM_NULL)
        MPI_Gather(&own, 1, MPI_INT, all, 1, MPI_INT, 0, trios[2]);
    if (world_rank % 2 == 0 && !is_last())
        send_int(world_rank + 1, 0);
    else if (world_rank > 1 && !is_last())
        receive_int(world_rank - 1, 0);
}

/* Rank 0 goes to sleep behind rank 1, whose lock then passes to the last rank. */
static void lock_that_changes_hands(void)
{
    MPI_Win win = make_window(WORLD);
    if (world_rank == 1)
        lock(MPI_LOCK_EXCLUSIVE, 0, win);
    MPI_Barrier(WORLD);
    if (world_rank == 0)
        usleep(DELAY_MICROSECONDS / 20);
    if (world_rank != 1)
        lock(MPI_LOCK_EXCLUSIVE, 0, win);
    if (world_rank > 0)
        usleep(is_last() ? DELAY_MICROSECONDS : DELAY_MICROSECONDS / 4);
    MPI_Win_unlock(0, win);
    if (world_rank == 0)
        send_int(1, 0);
    else if (world_rank == 1)
        receive_int(0, 0);
    MPI_Win_free(&win);
}

int main(int argc, char **argv)
{
    static const struct act acts[] = {
        ACT(collectives),
        ACT(locks),
        ACT(collectives_that_need_only_the_busy_rank),
        ACT(lock_that_changes_hands),
    };
    return argc < 2 || run_acts(acts, LENGTH(acts), argv + 1);
}
