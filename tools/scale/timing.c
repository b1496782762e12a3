#include "tools/scale/timing.h"

static double at_most(double value, double limit)
{
    return value < limit ? value : limit;
}

/* The stretch in which ranks used MPI, and the sum of each one's own. */
struct period {
    int64_t start, end;
    double of_ranks;
    int rank_count;
};

static struct period period_of(const struct recording *recording)
{
    struct period period = {.start = INT64_MAX};
    for (int i = 0; i < recording->track_count; i++) {
        const struct track *track = &recording->tracks[i];
        if (track->call_count == 0)
            continue;
        const struct recorded_call *last = &track->calls[track->call_count - 1];
        int64_t end = last->start + last->duration;
        period.start = min64(period.start, track->calls->start);
        period.end = max64(period.end, end);
        period.of_ranks += (double)(end - track->calls->start);
        period.rank_count++;
    }
    return period;
}

struct timing timing_of(const struct recording *recording)
{
    struct period period = period_of(recording);
    if (period.rank_count == 0)
        return (struct timing){(double)max64(recording->duration, 1) * 1e-9, .computing = 1};
    double nanoseconds = (double)max64(period.end - period.start, 1);
    double in_mpi = 0;
    double waiting_in_mpi = 0;
    for (int i = 0; i < recording->site_count; i++) {
        in_mpi += (double)recording->sites[i]->nanoseconds;
        waiting_in_mpi += (double)recording->sites[i]->waiting;
    }
    /* The calls of a rank's threads may overlap, and add up to more time than the rank had. */
    double counted = at_most(in_mpi, period.of_ranks);
    double busy_share = in_mpi > waiting_in_mpi ? 1 - waiting_in_mpi / in_mpi : 0;
    double whole = nanoseconds * period.rank_count;
    struct timing timing = {
        .seconds = nanoseconds * 1e-9,
        .computing = (period.of_ranks - counted) / whole,
        .communicating = counted * busy_share / whole,
    };
    timing.waiting = 1 - at_most(timing.computing + timing.communicating, 1);
    return timing;
}
