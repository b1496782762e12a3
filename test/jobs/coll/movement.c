/* Every collective that only moves data, in every form, with datatypes that differ between ranks.
 *
 * Ranks: 1 2 5
 * Ranks: 3 with RINGMPI_CORES=64
 * Ranks: 4 with RINGMPI_ALGORITHM=gather=binomial,scatter=binomial,allgather=bruck,alltoall=bruck
 * Ranks: 6 with RINGMPI_ALGORITHM=bcast=board_two_level,allgather=board_two_level
 */
#include "forms.h"

static int block_count_for(int from, int to, bool irregular)
{
    return irregular ? trial.count * ((from + to + trial.seed) % 3) / 2 : trial.count;
}

static void open_one(struct side *side, int count, int salt)
{
    side_open(side, 1, &count, false, salt);
}

/* A block for each partner, whose size depends on `me` too unless that is 0. */
static void open_all(struct side *side, int me, bool irregular, int salt)
{
    int counts[MOST_RANKS];
    for (int rank = 0; rank < trial.partners; rank++)
        counts[rank] = block_count_for(rank, me, irregular);
    side_open(side, trial.partners, counts, irregular, salt);
}

static void test_bcast(void)
{
    struct side side;
    open_one(&side, trial.count, 0);
    if (trial.is_root)
        side_fill(&side, 0, 0);
    CALL(Bcast, Ibcast, side.data, trial.count, side.type, trial.root, trial.comm);
    if (trial.is_root || trial.is_leaf)
        side_expect(&side, 0, 0);
    side_close_checked(&side);
}

/* What is significant only at the root is nonsense elsewhere. */
static struct side nonsense = {.counts = {-1}, .large_counts = {-1}};

static void test_gather(bool irregular)
{
    struct side one, all;
    open_one(&one, block_count_for(trial.rank, 0, irregular), 0);
    open_all(&all, 0, irregular, 1);
    bool in_place = trial.is_root && trial.in_place;
    side_fill(in_place ? &all : &one, in_place ? trial.rank : 0, trial.rank);

    const struct side *in = trial.is_leaf && !in_place ? &one : &nonsense;
    const struct side *out = trial.is_root ? &all : &nonsense;
    const void *sendbuf = in_place ? MPI_IN_PLACE : in->data;
    if (irregular)
        CALL(Gatherv, Igatherv, sendbuf, in->counts[0], in->type, out->data, COUNTS(*out),
             DISPLACEMENTS(*out), out->type, trial.root, trial.comm);
    else
        CALL(Gather, Igather, sendbuf, in->counts[0], in->type, out->data, out->counts[0],
             out->type, trial.root, trial.comm);
    for (int rank = 0; trial.is_root && rank < trial.partners; rank++)
        side_expect(&all, rank, rank);
    trial_free(one.data);
    side_close_checked(&all);
}

static void test_scatter(bool irregular)
{
    struct side one, all;
    open_one(&one, block_count_for(trial.rank, 0, irregular), 0);
    open_all(&all, 0, irregular, 1);
    for (int rank = 0; rank < trial.partners; rank++)
        side_fill(&all, rank, rank);

    bool in_place = trial.is_root && trial.in_place;
    const struct side *in = trial.is_root ? &all : &nonsense;
    const struct side *out = trial.is_leaf && !in_place ? &one : &nonsense;
    void *recvbuf = in_place ? MPI_IN_PLACE : out->data;
    if (irregular)
        CALL(Scatterv, Iscatterv, in->data, COUNTS(*in), DISPLACEMENTS(*in), in->type, recvbuf,
             out->counts[0], out->type, trial.root, trial.comm);
    else
        CALL(Scatter, Iscatter, in->data, in->counts[0], in->type, recvbuf, out->counts[0],
             out->type, trial.root, trial.comm);
    if (out == &one)
        side_expect(&one, 0, trial.rank);
    side_close_checked(&one);
    trial_free(all.data);
}

static void test_allgather(bool irregular)
{
    struct side one, all;
    open_one(&one, block_count_for(trial.rank, 0, irregular), 0);
    open_all(&all, 0, irregular, 1);
    side_fill(trial.in_place ? &all : &one, trial.in_place ? trial.rank : 0, trial.rank);

    const struct side *in = trial.in_place ? &nonsense : &one;
    const void *sendbuf = trial.in_place ? MPI_IN_PLACE : one.data;
    if (irregular)
        CALL(Allgatherv, Iallgatherv, sendbuf, in->counts[0], in->type, all.data, COUNTS(all),
             DISPLACEMENTS(all), all.type, trial.comm);
    else
        CALL(Allgather, Iallgather, sendbuf, in->counts[0], in->type, all.data, trial.count,
             all.type, trial.comm);
    for (int rank = 0; rank < trial.partners; rank++)
        side_expect(&all, rank, rank);
    trial_free(one.data);
    side_close_checked(&all);
}

static void test_alltoall(char variety)
{
    struct side in, out;
    open_all(&in, trial.rank, variety != ' ', 0);
    open_all(&out, trial.rank, variety != ' ', 1);
    for (int rank = 0; rank < trial.partners; rank++)
        side_fill(trial.in_place ? &out : &in, rank, trial.rank * MOST_RANKS + rank);

    const void *sendbuf = trial.in_place ? MPI_IN_PLACE : in.data;
    struct side in_bytes = side_in_bytes(in), out_bytes = side_in_bytes(out);
    if (variety == 'v')
        CALL(Alltoallv, Ialltoallv, sendbuf, COUNTS(in), DISPLACEMENTS(in), in.type, out.data,
             COUNTS(out), DISPLACEMENTS(out), out.type, trial.comm);
    else if (variety == 'w')
        CALL(Alltoallw, Ialltoallw, sendbuf, COUNTS(in), DISPLACEMENTS(in_bytes), in.types,
             out.data, COUNTS(out), DISPLACEMENTS(out_bytes), out.types, trial.comm);
    else
        CALL(Alltoall, Ialltoall, sendbuf, trial.count, in.type, out.data, trial.count, out.type,
             trial.comm);
    for (int rank = 0; rank < trial.partners; rank++)
        side_expect(&out, rank, rank * MOST_RANKS + trial.rank);
    trial_free(in.data);
    side_close_checked(&out);
}

/* No rank leaves before the last has entered, by the clock that all share. */
static void test_barrier(void)
{
    double entered = MPI_Wtime(), last_entered;
    CALL_FORM(Barrier, Ibarrier, , trial.comm);
    double left = MPI_Wtime();
    MPI_Allreduce(&entered, &last_entered, 1, MPI_DOUBLE, MPI_MAX, trial.comm);
    EXPECT(left >= last_entered);
}

static void test_all(void)
{
    test_barrier();
    test_bcast();
    for (int irregular = 0; irregular <= 1; irregular++) {
        test_gather(irregular);
        test_scatter(irregular);
        test_allgather(irregular);
    }
    for (const char *variety = " vw"; *variety; variety++)
        test_alltoall(*variety);
}

int main(void)
{
    job_start();
    nonsense.type = MPI_DATATYPE_NULL;
    run_trials(MPI_COMM_WORLD, test_all, 20011);
    if (world_size > 1) {
        MPI_Comm inter = make_intercomm();
        run_trials(inter, test_all, 5003);
        MPI_Comm_free(&inter);
    }
    return job_finish();
}
