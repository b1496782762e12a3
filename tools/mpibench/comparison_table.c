/* A comparison as people read it in a terminal. Runs are numbered, since labels are long. */
#include "benchmark.h"
#include "comparison.h"
#include "formats.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define CASE_COLUMN "%-24s"
#define TIME_COLUMN " %10s"
#define RATIO_COLUMN " %7s"

static void write_runs(FILE *file, const struct comparison *comparison,
                       const struct results *results)
{
    for (int i = 0, run = 0; run < comparison->labels.count; i++) {
        if (strcmp(results->items[i].label, comparison->labels.items[run]) == 0)
            table_write_run(file, format_text("[%d] ", ++run), &results->items[i]);
    }
    fputs("# A ratio above 1 means that [1] is faster. A winner's ? means that the middle half of\n"
          "# its trials meets that of the next run's.\n",
          file);
}

/* With one rival, the best one would only repeat its column. */
static int ratio_count(const struct comparison *comparison)
{
    return comparison->labels.count > 2 ? comparison->labels.count : 1;
}

static int run_of_ratio(const struct comparison *comparison, int column)
{
    return column + 1 < comparison->labels.count ? column + 1 : BEST_RIVAL;
}

static void write_ratio_titles(FILE *file, const struct comparison *comparison)
{
    for (int column = 0; column < ratio_count(comparison); column++) {
        int run = run_of_ratio(comparison, column);
        fprintf(file, RATIO_COLUMN,
                run == BEST_RIVAL ? "closest" : format_text("[%d]/[1]", run + 1));
    }
}

static void write_ratio(FILE *file, double ratio)
{
    fprintf(file, RATIO_COLUMN, ratio > 0 ? figure_of(ratio).text : "-");
}

/* Says so if the runs did not all do the same. */
static void write_variants(FILE *file, const struct comparison *comparison,
                           const struct result *base)
{
    const char *variant = result_variant(base);
    if (*variant)
        fprintf(file, "# [1] %s\n", variant);
    for (int run = 1; run < comparison->labels.count; run++) {
        const struct result *result = comparison_find(comparison, run, base);
        const char *own = result ? result_variant(result) : variant;
        if (strcmp(own, variant) != 0)
            fprintf(file, "# [%d] differs: %s\n", run + 1, *own ? own : "not recorded");
    }
}

static void write_heading(FILE *file, const struct comparison *comparison,
                          const struct result *base)
{
    fprintf(file, "\n# %s on %" PRId64 " ranks\n", base->benchmark, base->ranks);
    write_variants(file, comparison, base);
    fprintf(file, CASE_COLUMN, "size");
    for (int run = 0; run < comparison->labels.count; run++)
        fprintf(file, TIME_COLUMN, format_text("[%d] us", run + 1));
    write_ratio_titles(file, comparison);
    for (int run = 0; result_has_overlap(base) && run < comparison->labels.count; run++)
        fprintf(file, " %11s", format_text("[%d] overlap", run + 1));
    fputs("  winner\n", file);
}

/* The fastest run but `excepted`. Two runs have every case. */
static int fastest_run(const struct comparison *comparison, const struct result *base, int excepted)
{
    int fastest = -1;
    for (int run = 0; run < comparison->labels.count; run++) {
        double ratio = run == excepted ? 0 : comparison_ratio(comparison, run, base);
        if (ratio > 0 && (fastest < 0 || ratio < comparison_ratio(comparison, fastest, base)))
            fastest = run;
    }
    return fastest;
}

/* Returns the winner. */
static int write_case(FILE *file, const struct comparison *comparison, const struct result *base)
{
    bool is_raced = strcmp(base->algorithm, DEFAULT_ALGORITHM) != 0;
    fprintf(file, CASE_COLUMN,
            join_texts(figure_of_bytes(base->bytes).text, " ", is_raced ? base->algorithm : NULL));
    for (int run = 0; run < comparison->labels.count; run++) {
        const struct result *result = comparison_find(comparison, run, base);
        fprintf(file, TIME_COLUMN, result ? figure_of(result->median).text : "-");
    }
    for (int column = 0; column < ratio_count(comparison); column++)
        write_ratio(file, comparison_ratio(comparison, run_of_ratio(comparison, column), base));
    for (int run = 0; result_has_overlap(base) && run < comparison->labels.count; run++) {
        const struct result *result = comparison_find(comparison, run, base);
        bool has_overlap = result && result_has_overlap(result);
        fprintf(file, " %11s", has_overlap ? format_text("%.0f%%", result->overlap) : "-");
    }
    int winner = fastest_run(comparison, base, -1);
    const struct result *first = comparison_find(comparison, winner, base);
    const struct result *second =
        comparison_find(comparison, fastest_run(comparison, base, winner), base);
    fprintf(file, "  [%d] %s%s\n", winner + 1, first->label,
            first->upper_quartile < second->lower_quartile ? "" : " ?");
    return winner;
}

static int case_count(const struct comparison *comparison, struct scope scope)
{
    return comparison_mean(comparison, BEST_RIVAL, scope).count;
}

static void write_means(FILE *file, const struct comparison *comparison, const char *title,
                        struct scope scope)
{
    if (case_count(comparison, scope) == 0)
        return;
    fprintf(file, CASE_COLUMN " %10d", title, case_count(comparison, scope));
    for (int column = 0; column < ratio_count(comparison); column++)
        write_ratio(file,
                    comparison_mean(comparison, run_of_ratio(comparison, column), scope).ratio);
    fputc('\n', file);
}

/* MPIs differ so widely in making communicators that those few cases would lift the whole. */
static void write_overall_means(FILE *file, const struct comparison *comparison)
{
    struct scope others = {"communicators", .is_excepted = true};
    write_means(file, comparison, "all", ALL_CASES);
    if (case_count(comparison, others) < case_count(comparison, ALL_CASES))
        write_means(file, comparison, "all but communicators", others);
}

static void write_lowest_ratio(FILE *file, const struct comparison *comparison)
{
    const struct result *lowest = comparison->cases.items;
    for (int i = 1; i < comparison->cases.count; i++)
        if (comparison_ratio(comparison, BEST_RIVAL, &comparison->cases.items[i]) <
            comparison_ratio(comparison, BEST_RIVAL, lowest))
            lowest = &comparison->cases.items[i];
    fprintf(file, "The lowest ratio is %s, in %s\n",
            figure_of(comparison_ratio(comparison, BEST_RIVAL, lowest)).text, result_case(lowest));
}

static void write_summary(FILE *file, const struct comparison *comparison, const int *wins)
{
    fprintf(file, "\n# Geometric means of the ratios\n" CASE_COLUMN TIME_COLUMN, "group", "cases");
    write_ratio_titles(file, comparison);
    fputc('\n', file);
    for (const struct group *group = all_groups(); group->name; group++)
        write_means(file, comparison, group->name, (struct scope){.group = group->name});
    write_overall_means(file, comparison);
    fputc('\n', file);
    for (int run = 0; run < comparison->labels.count; run++)
        fprintf(file, "[%d] %s wins %d of %d cases\n", run + 1, comparison->labels.items[run],
                wins[run], comparison_mean(comparison, run, ALL_CASES).count);
    write_lowest_ratio(file, comparison);
    fprintf(file, "[1] ran on %s\n", comparison->cases.items[0].machine);
}

void comparison_write(FILE *file, const struct results *results)
{
    struct comparison comparison = comparison_of(results);
    int *wins = allocate((size_t)comparison.labels.count, sizeof *wins);
    write_runs(file, &comparison, results);
    for (int i = 0; i < comparison.cases.count; i++) {
        const struct result *base = &comparison.cases.items[i];
        if (i == 0 || !results_share_heading(base - 1, base))
            write_heading(file, &comparison, base);
        wins[write_case(file, &comparison, base)]++;
    }
    write_summary(file, &comparison, wins);
    free(wins);
    comparison_free(&comparison);
}
