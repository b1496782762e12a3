/* Turns the results of races into a tuning file, which coll/choice/tuning.c reads. */
#include "formats.h"
#include "race.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define RULE "%-21s %6" PRId64 " %10" PRId64 "  %s\n"

enum { TUNING_VERSION = 1 };

/* An algorithm keeps its place unless another is this much faster, so noise makes no rules. */
static const double CLEAR_LEAD = 1.05;

/* Neighbours among sorted results. */
struct span {
    const struct result *first, *end;
};

enum level { SAME_BENCHMARK, SAME_RANKS, SAME_BYTES };

/* The results from `first` on that are like it; none at the end of `whole`. */
static struct span span_from(const struct result *first, struct span whole, enum level level)
{
    const struct result *end = first;
    while (end < whole.end && strcmp(end->benchmark, first->benchmark) == 0 &&
           (level < SAME_RANKS || end->ranks == first->ranks) &&
           (level < SAME_BYTES || end->bytes == first->bytes))
        end++;
    return (struct span){first, end};
}

#define FOR_EACH_SPAN(part, whole, level)                                                          \
    for (struct span part = span_from((whole).first, whole, level); part.first < (whole).end;      \
         part = span_from(part.end, whole, level))

/* The geometric mean of an algorithm's times; infinite if it did not run. */
static double time_of(struct span span, const char *algorithm)
{
    double sum = 0;
    int count = 0;
    for (const struct result *each = span.first; each < span.end; each++) {
        if (strcmp(each->algorithm, algorithm) == 0) {
            sum += log(each->median);
            count++;
        }
    }
    return count ? exp(sum / count) : INFINITY;
}

/* NULL if there was no race. */
static const char *fastest_in(struct span span)
{
    const char *fastest = NULL;
    for (const struct result *each = span.first; each < span.end; each++)
        if (strcmp(each->algorithm, DEFAULT_ALGORITHM) != 0 &&
            (!fastest || time_of(span, each->algorithm) < time_of(span, fastest)))
            fastest = each->algorithm;
    return fastest;
}

/* A new winner takes over halfway, on a logarithmic scale, from the size before. */
static void write_winners(FILE *file, struct span sizes)
{
    const struct result *first = sizes.first;
    /* Ranks do not know each other's counts in this one, so they cannot pick by size. */
    enum level level = strcmp(first->benchmark, "alltoallv") == 0 ? SAME_RANKS : SAME_BYTES;
    const char *holder = NULL;
    FOR_EACH_SPAN (race, sizes, level) {
        const char *winner = fastest_in(race);
        if (!winner || (holder && time_of(race, holder) <= CLEAR_LEAD * time_of(race, winner)))
            continue;
        int64_t below = holder ? race.first[-1].bytes : 0;
        int64_t halfway = (int64_t)sqrt((double)below * (double)race.first->bytes);
        fprintf(file, RULE, first->benchmark, first->ranks,
                holder && halfway <= below ? below + 1 : halfway, winner);
        holder = winner;
    }
}

/* Only blocking collectives of even blocks make rules, and alltoallw follows those of alltoallv. */
static bool makes_rules(struct span span)
{
    const struct benchmark *benchmark = find_benchmark(span.first->benchmark);
    return benchmark && benchmark->collective && benchmark->form == BLOCKING &&
           !benchmark->is_uneven && strcmp(benchmark->name, "alltoallw") != 0 && fastest_in(span);
}

/* Winners on a few ranks say little about many, so the rules end at twice the most tried. */
static void write_rules(FILE *file, struct span span)
{
    fputc('\n', file);
    FOR_EACH_SPAN (sizes, span, SAME_RANKS)
        write_winners(file, sizes);
    fprintf(file, RULE, span.first->benchmark, 2 * span.end[-1].ranks, (int64_t)0,
            DEFAULT_ALGORITHM);
}

void tuning_write(FILE *file, const struct results *results)
{
    struct results sorted = results_sorted(results);
    const struct result *first = sorted.items;
    fprintf(file, "ringmpi-tuning %d\n# %s, %s\n# %s\n", TUNING_VERSION, first->label, first->date,
            first->machine);
    fputs("# Each rule is a collective, the ranks and bytes that it applies from, and an "
          "algorithm.\n",
          file);
    struct span all = {first, first + sorted.count};
    bool has_rules = false;
    FOR_EACH_SPAN (span, all, SAME_BENCHMARK) {
        if (makes_rules(span)) {
            write_rules(file, span);
            has_rules = true;
        }
    }
    free(sorted.items);
    if (!has_rules)
        refuse("--tune found no race of a blocking collective among the results");
}
