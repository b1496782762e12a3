/* What the runs that passed say together. */
#pragma once

#include "shm/base/map.h"
#include "tools/explore/run.h"

struct tally {
    int64_t run_count;
    unsigned doubts;
    bool is_nondeterministic;
    struct map outputs, outcomes;
    int64_t other_run; /* the number of the first whose output is unlike the first run's, or 0 */
    char *other_token;
};

void tally_add(struct tally *tally, const struct run *run, const struct script *script);

void tally_print(FILE *out, const struct tally *tally, bool exceeds_limit);
