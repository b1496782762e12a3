/* The table that people read in a terminal. */
#include "benchmark.h"
#include "formats.h"

#include <inttypes.h>
#include <string.h>

#define ROW "%10s  %-13s %11s %7s %11s %11s %11s %12s%s\n"

void table_write_run(FILE *file, const char *prefix, const struct result *result)
{
    fprintf(file, "# %s%s, %s\n# %s\n", prefix, result->label, result->date, result->machine);
    if (result->settings && *result->settings)
        fprintf(file, "# Settings: %s\n", result->settings);
}

static void write_heading(FILE *file, const struct result *result)
{
    const struct benchmark *benchmark = find_benchmark(result->benchmark);
    const char *about =
        join_texts(benchmark ? benchmark->summary : NULL, "; ", result_variant(result));
    fprintf(file, "\n# %s on %" PRId64 " ranks%s%s\n", result->benchmark, result->ranks,
            *about ? ": " : "", about);
    fprintf(file, ROW, "size", "algorithm", "median us", "spread", "min us", "max us", "MB/s",
            "per second", result_has_overlap(result) ? " overlap" : "");
}

void table_write_row(FILE *file, const struct results *results, int index)
{
    const struct result *result = &results->items[index];
    bool starts_run = index == 0 || strcmp(result[-1].label, result->label) != 0;
    if (starts_run) {
        fputs(index ? "\n" : "", file);
        table_write_run(file, "", result);
    }
    if (starts_run || !results_share_heading(result - 1, result))
        write_heading(file, result);

    fprintf(file, ROW, figure_of_bytes(result->bytes).text,
            result->forced_algorithm ? result->forced_algorithm : result->algorithm,
            figure_of(result->median).text, format_text("%.1f%%", result_spread(result)),
            figure_of(result->min).text, figure_of(result->max).text,
            figure_of((double)result->bytes / result->median).text,
            figure_of(1e6 / result->median).text,
            result_has_overlap(result) ? format_text(" %6.0f%%", result->overlap) : "");
}

void table_write(FILE *file, const struct results *results)
{
    for (int i = 0; i < results->count; i++)
        table_write_row(file, results, i);
}
