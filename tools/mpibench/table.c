/* The table that people read in a terminal. */
#include "benchmark.h"
#include "formats.h"

#include <inttypes.h>
#include <string.h>

#define ROW "%10s  %-13s %11s %7s %11s %11s %11s %12s\n"

static void write_heading(FILE *file, const struct result *result)
{
    const struct benchmark *benchmark = find_benchmark(result->benchmark);
    fprintf(file, "\n# %s on %" PRId64 " ranks%s%s\n", result->benchmark, result->ranks,
            benchmark ? ": " : "", benchmark ? benchmark->summary : "");
    fprintf(file, ROW, "size", "algorithm", "median us", "spread", "min us", "max us", "MB/s",
            "per second");
}

void table_write_row(FILE *file, const struct results *results, int index)
{
    const struct result *result = &results->items[index];
    bool starts_run = index == 0 || strcmp(result[-1].label, result->label) != 0;
    if (starts_run)
        fprintf(file, "%s# %s, %s\n# %s\n", index ? "\n" : "", result->label, result->date,
                result->machine);
    if (starts_run || result[-1].ranks != result->ranks ||
        strcmp(result[-1].benchmark, result->benchmark) != 0)
        write_heading(file, result);

    struct figure spread;
    snprintf(spread.text, sizeof spread.text, "%.1f%%", result_spread(result));
    fprintf(file, ROW, figure_of_bytes(result->bytes).text, result->algorithm,
            figure_of(result->median).text, spread.text, figure_of(result->min).text,
            figure_of(result->max).text, figure_of((double)result->bytes / result->median).text,
            figure_of(1e6 / result->median).text);
}

void table_write(FILE *file, const struct results *results)
{
    for (int i = 0; i < results->count; i++)
        table_write_row(file, results, i);
}
