#include "lib/network/stragglers.h"

#include "lib/inspect/own.h"
#include "lib/network/computing.h"
#include "lib/network/simulator.h"
#include "shm/job/slot.h"
#include "shm/os/thread.h"

enum {
    LOOK_NANOSECONDS = 15 * 1000 * 1000,
    /* A longer pause between two looks means that the job was stopped. */
    LONGEST_PAUSE_NANOSECONDS = 500 * 1000 * 1000,
    PATIENCE_SECONDS = 10,
};

enum finding {
    MOVES_ON, /* its bound is up to date */
    WILL_RETURN,
    MAY_WAIT,
};

static enum finding examine(int rank)
{
    const struct absence *absence = &cluster->ranks[rank].absence;
    if (job_diagnosis()->ranks[rank].ended) {
        simulator_excuse(rank);
        return MOVES_ON;
    }
    uint32_t count = absence->count;
    if (count % 2 == 0)
        return WILL_RETURN;
    struct thread_usage usage = thread_usage(slot_holder(&runtime.segment, rank), absence->thread);
    int64_t clock = absence->clock + computing_worth(max64(usage.cpu_time - absence->cpu_time, 0));
    /* News for an open transfer would make it act at the time of that news. */
    bool may_move = !absence->has_open_transfers && clock > cluster->bounds[rank];
    if (absence->count != count)
        return WILL_RETURN;
    if (may_move) {
        simulator_raise_bound(rank, clock);
        return MOVES_ON;
    }
    return usage.is_runnable && !absence->has_windows ? WILL_RETURN : MAY_WAIT;
}

static void lose_patience(int rank, int64_t pause)
{
    struct vigil *vigil = &cluster->vigil;
    vigil->patience_used += min64(pause, LONGEST_PAUSE_NANOSECONDS);
    int64_t patience = vigil->has_given_up ? 2 * LOOK_NANOSECONDS : PATIENCE_SECONDS * 1000000000L;
    if (vigil->patience_used < patience)
        return;
    if (!vigil->has_given_up)
        fprintf(stderr,
                "ringmpi: warning: --network goes on without rank %d, which has stayed outside MPI "
                "for %d s\n"
                "  It may be waiting for another rank by other means. From here on, times are "
                "approximate.\n",
                rank, PATIENCE_SECONDS);
    vigil->has_given_up = true;
    simulator_excuse(rank);
}

static void examine_hindmost(int64_t pause)
{
    struct rank_set examined = {0};
    if (cluster->vigil.settled != cluster->settled)
        cluster->vigil.patience_used = 0;
    cluster->vigil.settled = cluster->settled;
    for (int rank; (rank = simulator_hindmost()) >= 0 && !rank_set_has(&examined, rank);) {
        rank_set_add(&examined, rank);
        if (examine(rank) == MAY_WAIT && cluster->vigil.settled == cluster->settled)
            lose_patience(rank, pause);
    }
}

void stragglers_look(void)
{
    struct vigil *vigil = &cluster->vigil;
    simulator_lock();
    int64_t pause = clock_nanoseconds() - vigil->last_look;
    if (pause >= LOOK_NANOSECONDS) {
        examine_hindmost(pause);
        vigil->last_look = clock_nanoseconds();
    }
    simulator_unlock();
}
