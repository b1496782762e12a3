#include "comparison.h"

#include "benchmark.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_of_baseline(const struct comparison *comparison, const struct result *result)
{
    return strcmp(result->label, comparison->labels.items[0]) == 0;
}

struct comparison comparison_of(const struct results *results)
{
    struct comparison comparison = {.sorted = results_sorted(results)};
    for (int i = 0; i < results->count; i++)
        words_index(&comparison.labels, results->items[i].label);
    for (int i = 0; i < results->count; i++) {
        const struct result *result = &results->items[i];
        if (is_of_baseline(&comparison, result) &&
            comparison_ratio(&comparison, BEST_RIVAL, result) > 0)
            results_add(&comparison.cases, result);
    }
    return comparison;
}

void comparison_free(struct comparison *comparison)
{
    free(comparison->labels.items);
    free(comparison->sorted.items);
    free(comparison->cases.items);
}

const struct result *comparison_find(const struct comparison *comparison, int run,
                                     const struct result *like)
{
    struct result wanted = *like;
    wanted.label = comparison->labels.items[run];
    return bsearch(&wanted, comparison->sorted.items, (size_t)comparison->sorted.count,
                   sizeof wanted, results_compare);
}

double comparison_ratio(const struct comparison *comparison, int run, const struct result *base)
{
    if (run != BEST_RIVAL) {
        const struct result *result = comparison_find(comparison, run, base);
        return result ? result->median / base->median : 0;
    }
    double least = 0;
    for (int rival = 1; rival < comparison->labels.count; rival++) {
        double ratio = comparison_ratio(comparison, rival, base);
        if (ratio > 0 && (least == 0 || ratio < least))
            least = ratio;
    }
    return least;
}

static bool is_in_group(const struct result *result, const char *group)
{
    const struct benchmark *benchmark = find_benchmark(result->benchmark);
    return benchmark && strcmp(group_of(benchmark)->name, group) == 0;
}

struct mean comparison_mean(const struct comparison *comparison, int run, struct scope scope)
{
    double sum = 0;
    int count = 0;
    for (int i = 0; i < comparison->cases.count; i++) {
        const struct result *base = &comparison->cases.items[i];
        double ratio = comparison_ratio(comparison, run, base);
        if (ratio > 0 && is_in_group(base, scope.group) != scope.is_excepted) {
            sum += log(ratio);
            count++;
        }
    }
    return (struct mean){count ? exp(sum / count) : 0, count};
}

void comparison_require(const struct results *results)
{
    struct comparison comparison = comparison_of(results);
    if (comparison.labels.count == 1)
        refuse("all these results are of '%s', so there is nothing to compare\n"
               "  Give two files that have a benchmark, size and rank count in common.",
               comparison.labels.items[0]);
    for (int run = 1; run < comparison.labels.count; run++)
        if (comparison_mean(&comparison, run, ALL_CASES).count == 0)
            refuse("'%s' has no benchmark, size and rank count in common with '%s'",
                   comparison.labels.items[run], comparison.labels.items[0]);
    comparison_free(&comparison);
}

/* A run that broke off must not pass for having left out its slow cases. */
static int report_run(const struct comparison *comparison, int run, double percent)
{
    const char *label = comparison->labels.items[run];
    int slower = 0, missing = 0;
    for (int i = 0; i < comparison->sorted.count; i++) {
        const struct result *base = &comparison->sorted.items[i];
        if (!is_of_baseline(comparison, base))
            continue;
        const struct result *result = comparison_find(comparison, run, base);
        if (!result && missing++ == 0)
            warn("'%s' lacks %s", label, result_case(base));
        if (result && result->median > base->median * (1 + percent / 100)) {
            warn("'%s' is %.1f%% slower in %s: %s us, from %s us", label,
                 100 * (result->median / base->median - 1), result_case(base),
                 figure_of(result->median).text, figure_of(base->median).text);
            slower++;
        }
    }
    if (missing > 1)
        warn("'%s' lacks %d more of the baseline's cases\n"
             "  Leave them out with names, --sizes or --ranks.",
             label, missing - 1);
    return slower + missing;
}

int report_regressions(const struct results *results, double percent)
{
    struct comparison comparison = comparison_of(results);
    int count = 0;
    for (int run = 1; run < comparison.labels.count; run++)
        count += report_run(&comparison, run, percent);
    comparison_free(&comparison);
    return count;
}
