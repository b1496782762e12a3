/* MPI_Dims_create: the factors whose largest and smallest differ least. Among equals it takes
 * those with the largest last factor, then last but one, and so on. */
#include "impl/topology.h"
#include "lib/topology/common.h"

#include <string.h>

/* An int has at most 30 prime factors, so any further factor is 1, and at most 1,600 divisors. */
enum { MAX_FACTORS = 31, MAX_DIVISORS = 1600 };

struct search {
    int divisors[MAX_DIVISORS]; /* ascending */
    int divisor_count;
    int factor_count;
    int trial[MAX_FACTORS], best[MAX_FACTORS]; /* descending */
    int best_spread;
};

static void list_divisors(struct search *search, int product)
{
    for (int divisor = 1; divisor <= product / divisor; divisor++)
        if (product % divisor == 0)
            search->divisors[search->divisor_count++] = divisor;
    for (int i = search->divisor_count - 1; i >= 0; i--)
        if (product / search->divisors[i] != search->divisors[i])
            search->divisors[search->divisor_count++] = product / search->divisors[i];
}

/* Stops growing once it is past any int. */
static int64_t capped_power(int64_t base, int exponent)
{
    int64_t power = 1;
    for (; exponent > 0 && power <= INT_MAX; exponent--)
        power *= base;
    return power;
}

static bool trial_is_best(const struct search *search)
{
    int place = search->factor_count - 1;
    int spread = search->trial[0] - search->trial[place];
    if (spread != search->best_spread)
        return spread < search->best_spread;
    while (place > 0 && search->trial[place] == search->best[place])
        place--;
    return search->trial[place] > search->best[place];
}

/* Tries every way to fill the factors from `place` on, so that their product is `rest`. */
static void try_factors(struct search *search, int place, int rest)
{
    int *trial = search->trial;
    int places_left = search->factor_count - place;
    if (places_left == 0) {
        if (trial_is_best(search)) {
            search->best_spread = trial[0] - trial[place - 1];
            memcpy(search->best, trial, sizeof search->best);
        }
        return;
    }
    /* To match the best, every factor must be at least this. */
    int least = place == 0 ? 1 : (int)max64(1, trial[0] - search->best_spread);
    if (capped_power(least, places_left) > rest)
        return;
    int most = place == 0 ? rest : (int)min64(rest, trial[place - 1]);
    for (int i = 0; i < search->divisor_count && search->divisors[i] <= most; i++) {
        trial[place] = search->divisors[i];
        if (rest % trial[place] == 0 && capped_power(trial[place], places_left) >= rest)
            try_factors(search, place + 1, rest / trial[place]);
    }
}

int impl_dims_create(int nnodes, int ndims, int *dims)
{
    if (ndims < 0)
        return reject_negative(MPI_ERR_DIMS, ndims, "ndims");
    if (nnodes <= 0)
        return fail(MPI_ERR_ARG, "nnodes is %d, but must be positive", nnodes);
    int rest = nnodes;
    int open_count = 0;
    for (int i = 0; i < ndims; i++) {
        if (dims[i] < 0 || (dims[i] > 0 && rest % dims[i] != 0))
            return fail(MPI_ERR_DIMS,
                        "dims[%d] is %d, which does not fit a grid of %d nodes\n"
                        "  Set to 0 each entry that MPI_Dims_create is to choose.",
                        i, dims[i], nnodes);
        rest /= dims[i] ? dims[i] : 1;
        open_count += dims[i] == 0;
    }
    if (open_count == 0 && rest != 1)
        return fail(MPI_ERR_DIMS,
                    "dims makes a grid of %d nodes, not %d\n"
                    "  Set to 0 each entry that MPI_Dims_create is to choose.",
                    nnodes / rest, nnodes);
    if (open_count == 0)
        return MPI_SUCCESS;

    struct search search = {.factor_count = (int)min64(open_count, MAX_FACTORS),
                            .best_spread = INT_MAX};
    list_divisors(&search, rest);
    try_factors(&search, 0, rest);
    for (int i = 0, place = 0; i < ndims; i++)
        if (dims[i] == 0)
            dims[i] = place < MAX_FACTORS ? search.best[place++] : 1;
    return MPI_SUCCESS;
}
