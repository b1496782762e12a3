/* Hints force algorithms, and every algorithm gives the same bits at every length and in every
 * form.
 *
 * Ranks: 1
 * Ranks: 6 with RINGMPI_CACHE_DOMAINS=2
 * Ranks: 3 with RINGMPI_CORES=64
 */
#include "counter.h"
#include "forms.h"

#include <math.h>

enum { LONGEST = 20011 };

static double in[LONGEST], expected[LONGEST], out[LONGEST];

static void force(const char *collective, const char *algorithm)
{
    char key[MPI_MAX_INFO_KEY];
    snprintf(key, sizeof key, "ringmpi_%s_algorithm", collective);
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, key, algorithm);
    MPI_Comm_set_info(MPI_COMM_WORLD, info);
    MPI_Info_free(&info);
}

/* The result lasts until the next call. */
static char *hint(const char *collective, const char *ending)
{
    static char value[MPI_MAX_INFO_VAL];
    char key[MPI_MAX_INFO_KEY];
    snprintf(key, sizeof key, "ringmpi_%s_%s", collective, ending);
    MPI_Info info;
    MPI_Comm_get_info(MPI_COMM_WORLD, &info);
    int length = sizeof value, found;
    MPI_Info_get_string(info, key, &length, value, &found);
    MPI_Info_free(&info);
    return found ? value : NULL;
}

static void test_reporting(void)
{
    EXPECT(!hint("bcast", "algorithm"));
    force("bcast", "Binomial");
    EXPECT(strcmp(hint("bcast", "algorithm"), "binomial") == 0);
    force("bcast", "no such thing");
    EXPECT(strcmp(hint("bcast", "algorithm"), "binomial") == 0);
    force("bcast", "default");
    EXPECT(strcmp(hint("bcast", "algorithm"), "default") == 0);
    EXPECT_EQUAL(strstr(hint("bcast", "choices"), "board") != NULL, world_size > 1);
}

static uint64_t messages_of_barrier(const char *algorithm)
{
    force("barrier", algorithm);
    MPI_Barrier(MPI_COMM_WORLD);
    struct counter counter = counter_start("short_messages", MPI_T_PVAR_CLASS_COUNTER);
    MPI_Barrier(MPI_COMM_WORLD);
    return counter_stop(counter);
}

static void test_the_hint_takes_effect(void)
{
    EXPECT_EQUAL(messages_of_barrier("board"), 0);
    EXPECT_EQUAL(messages_of_barrier("dissemination"), ceil(log2(world_size)));
    EXPECT_EQUAL(messages_of_barrier("flat"), world_rank == 0 ? world_size - 1 : 1);
    EXPECT_EQUAL(messages_of_barrier("default"), 0);
}

static void expect_bits(int first, int count)
{
    EXPECT(memcmp((char *)out, (char *)&expected[first], (size_t)count * sizeof(double)) == 0);
    memset(out, 0, sizeof out);
}

static void try_allreduce(int count)
{
    CALL(Allreduce, Iallreduce, in, out, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    expect_bits(0, count);
}

static void try_reduce(int count)
{
    int root = count % world_size;
    CALL(Reduce, Ireduce, in, out, count, MPI_DOUBLE, MPI_SUM, root, MPI_COMM_WORLD);
    expect_bits(0, world_rank == root ? count : 0);
}

static void try_reduce_scatter(int count)
{
    int block = count / world_size;
    CALL(Reduce_scatter_block, Ireduce_scatter_block, in, out, block, MPI_DOUBLE, MPI_SUM,
         MPI_COMM_WORLD);
    expect_bits(world_rank * block, block);
}

static void try_every_algorithm(const char *collective, void (*try)(int count))
{
    const int counts[] = {1, 4, 7, 65, 1031, LONGEST};
    force(collective, "default");
    char *choices = hint(collective, "choices");
    for (char *algorithm; (algorithm = strsep(&choices, ","));) {
        force(collective, algorithm);
        for (trial.form = 0; trial.form < FORM_COUNT; trial.form++)
            for (int i = 0; i < LENGTH(counts); i++)
                try(counts[i]);
    }
}

/* Which NaN or zero comes out of a sum depends on the order of its operands too. */
static void test_same_bits(void)
{
    uint64_t state = (uint64_t)world_rank;
    for (int i = 0; i < LONGEST; i++) {
        const double oddities[] = {0.0, -0.0, INFINITY, -INFINITY, NAN, -NAN};
        in[i] = i % 5 == 3
                    ? oddities[random_below(&state, LENGTH(oddities))]
                    : ldexp(random_below(&state, 2001) / 7.0 - 100, random_below(&state, 40));
    }
    MPI_Allreduce(in, expected, LONGEST, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Bcast(expected, LONGEST, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    try_every_algorithm("allreduce", try_allreduce);
    try_every_algorithm("reduce", try_reduce);
    try_every_algorithm("reduce_scatter_block", try_reduce_scatter);
}

int main(void)
{
    job_start();
    test_reporting();
    test_the_hint_takes_effect();
    test_same_bits();
    return job_finish();
}
