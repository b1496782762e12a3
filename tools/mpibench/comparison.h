/* Sets runs side by side. A run is all results of one label, and the first is the baseline. */
#pragma once

#include "lists.h"
#include "results.h"

struct comparison {
    struct words labels;
    struct results sorted;
    struct results cases; /* the baseline's results that some other run has too, in its order */
};

struct comparison comparison_of(const struct results *results);
void comparison_free(struct comparison *comparison);

/* A run's result for the same case as `like`, or NULL. */
const struct result *comparison_find(const struct comparison *comparison, int run,
                                     const struct result *like);

/* Stands for whichever run after the baseline is fastest in each case. */
enum { BEST_RIVAL = -1 };

/* A run's time over the baseline's, or 0 if it lacks the case. */
double comparison_ratio(const struct comparison *comparison, int run, const struct result *base);

struct mean {
    double ratio; /* geometric */
    int count;    /* of cases; with none there is no ratio */
};

/* Which cases a mean takes. */
struct scope {
    const char *group;
    bool is_excepted; /* all but the group, instead of the group alone */
};

#define ALL_CASES ((struct scope){.group = "", .is_excepted = true})

struct mean comparison_mean(const struct comparison *comparison, int run, struct scope scope);

/* Refuses results that hold nothing to compare. */
void comparison_require(const struct results *results);

/* Names each case in which a run is over `percent` slower than the baseline, and counts them. */
int report_regressions(const struct results *results, double percent);
