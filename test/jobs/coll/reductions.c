/* Every reduction in every form gives the bits of the one fixed order, with a predefined
 * operation and with a user's that is neither commutative nor associative, with and without gaps.
 *
 * Ranks: 1 2 7
 * Ranks: 5 with RINGMPI_CORES=64
 * Ranks: 3 with RINGMPI_ALGORITHM=reduce=split,allreduce=split,reduce_scatter=tree
 * Ranks: 3 with RINGMPI_ALGORITHM=reduce=board_split,allreduce=board_split
 * Ranks: 7 with RINGMPI_CACHE_DOMAINS=3 RINGMPI_ALGORITHM=allreduce=board_two_level
 * Ranks: 6 with RINGMPI_CACHE_DOMAINS=2 RINGMPI_ALGORITHM=reduce=board_two_level
 */
#include "forms.h"

static struct {
    MPI_Op op;
    MPI_Datatype type;
    int spacing;
} reduction;

static double skew(double left, double right)
{
    return reduction.op == MPI_SUM ? left + right : left * 0.75 - right;
}

static void skew_all(void *in, void *inout, int *count, MPI_Datatype *type)
{
    EXPECT(*type == reduction.type);
    for (int i = 0; i < reduction.spacing * *count; i += reduction.spacing)
        ((double *)inout)[i] = skew(((double *)in)[i], ((double *)inout)[i]);
}

/* Magnitudes differ, so that every order of summing rounds differently. */
static double operand(int rank, int index)
{
    return (index % 97 + trial.seed + 0.1) / (3 + rank * rank * 1000 % 17) * (rank % 2 ? -1e3 : 1);
}

static double serial(int first, int count, int index)
{
    if (count == 1)
        return operand(first, index);
    int left = 1;
    while (2 * left < count)
        left *= 2;
    return skew(serial(first, left, index), serial(first + left, count - left, index));
}

static double *in, *out;

/* Returns what to pass as sendbuf. */
static const void *open_buffers(int count, bool in_place)
{
    int length = count * reduction.spacing + 1;
    in = trial_allocate((size_t)length * sizeof(double));
    out = trial_allocate((size_t)length * sizeof(double));
    for (int i = 0; i < length; i++)
        out[i] = GAP;
    for (int i = 0; i < count; i++)
        (in_place ? out : in)[i * reduction.spacing] = operand(trial.rank, i);
    return in_place ? MPI_IN_PLACE : in;
}

/* The result is that of `ranks` ranks, for `count` elements from `first` on. */
static void close_buffers(int ranks, int first, int count)
{
    double period[97];
    for (int i = 0; i < LENGTH(period) && i < count && ranks > 0; i++)
        period[i] = serial(0, ranks, first + i);
    for (int i = 0; i < count && ranks > 0; i++) {
        EXPECT(out[i * reduction.spacing] == period[i % LENGTH(period)]);
        EXPECT(reduction.spacing == 1 || out[2 * i + 1] == GAP);
    }
    trial_free(in);
    trial_free(out);
}

static void test_whole_buffers(void)
{
    int count = trial.count;
    const void *sendbuf = open_buffers(count, trial.in_place && trial.is_root);
    CALL(Reduce, Ireduce, trial.is_leaf ? sendbuf : NULL, trial.is_root ? out : NULL, count,
         reduction.type, reduction.op, trial.root, trial.comm);
    close_buffers(trial.is_root ? trial.partners : 0, 0, count);

    sendbuf = open_buffers(count, trial.in_place);
    CALL(Allreduce, Iallreduce, sendbuf, out, count, reduction.type, reduction.op, trial.comm);
    close_buffers(trial.partners, 0, count);
    if (trial.is_inter)
        return;

    sendbuf = open_buffers(count, trial.in_place);
    CALL(Scan, Iscan, sendbuf, out, count, reduction.type, reduction.op, trial.comm);
    close_buffers(trial.rank + 1, 0, count);

    sendbuf = open_buffers(count, trial.in_place);
    CALL(Exscan, Iexscan, sendbuf, out, count, reduction.type, reduction.op, trial.comm);
    close_buffers(trial.rank, 0, count);
}

static void test_scattered_results(void)
{
    /* Both groups of an intercommunicator must come to the same total. */
    int block = trial.is_inter ? trial.count * trial.partners : trial.count;
    int total = block * trial.size;
    const void *sendbuf = open_buffers(total, trial.in_place);
    CALL(Reduce_scatter_block, Ireduce_scatter_block, sendbuf, out, block, reduction.type,
         reduction.op, trial.comm);
    close_buffers(trial.partners, trial.rank * block, block);

    struct side shares;
    int first = 0, left = total;
    for (int rank = 0; rank < trial.size; rank++) {
        int count = rank == trial.size - 1 ? left : left * ((rank + trial.seed) % 3) / 4;
        shares.large_counts[rank] = shares.counts[rank] = count;
        first += rank < trial.rank ? count : 0;
        left -= count;
    }
    sendbuf = open_buffers(total, trial.in_place);
    CALL(Reduce_scatter, Ireduce_scatter, sendbuf, out, COUNTS(shares), reduction.type,
         reduction.op, trial.comm);
    close_buffers(trial.partners, first, shares.counts[trial.rank]);
}

static void test_all(void)
{
    test_whole_buffers();
    test_scattered_results();
}

static void run_on_both_kinds(int long_count)
{
    run_trials(MPI_COMM_WORLD, test_all, long_count);
    if (world_size > 1) {
        MPI_Comm inter = make_intercomm();
        run_trials(inter, test_all, 1009);
        MPI_Comm_free(&inter);
    }
}

static void test_pairs_with_padding(void)
{
    struct {
        double value;
        int rank;
    } mine[2] = {{-world_rank, world_rank}, {world_rank & ~1, world_rank}}, best[2];
    MPI_Allreduce(mine, best, 2, MPI_DOUBLE_INT, MPI_MAXLOC, MPI_COMM_WORLD);
    EXPECT_EQUAL(best[0].rank, 0);
    EXPECT_EQUAL(best[1].rank, (world_size - 1) / 2 * 2);
}

int main(void)
{
    job_start();
    MPI_Op user_op;
    MPI_Datatype spaced;
    MPI_Op_create(skew_all, false, &user_op);
    MPI_Type_create_resized(MPI_DOUBLE, 0, 2 * sizeof(double), &spaced);
    MPI_Type_commit(&spaced);
    for (int variant = 0; variant < 4; variant++) {
        reduction.op = variant % 2 ? user_op : MPI_SUM;
        reduction.type = variant / 2 ? spaced : MPI_DOUBLE;
        reduction.spacing = 1 + variant / 2;
        run_on_both_kinds(variant == 0 ? 15013 : variant == 1 ? 5003 : 1009);
    }
    MPI_Type_free(&spaced);
    MPI_Op_free(&user_op);

    test_pairs_with_padding();
    return job_finish();
}
