/* The formats that results are written and read in. */
#pragma once

#include "results.h"

typedef void results_writer(FILE *file, const struct results *results);

results_writer table_write, comparison_write, csv_write, json_write, html_write, svg_write,
    tuning_write;

#define SVG_NEEDS_ONE_BENCHMARK "--svg draws one benchmark\n  Name one, or use --html."

/* Writes what a run measured, where and with which settings. */
void table_write_run(FILE *file, const char *prefix, const struct result *result);

/* Writes one row, after any heading that it needs. */
void table_write_row(FILE *file, const struct results *results, int index);

/* A file's text, which the readers change and the results then point into. */
struct source {
    const char *path;
    char *next;
    int line;
};

/* Refuses the file if `mistake` is not NULL. */
static inline void source_check(const struct source *source, const char *mistake)
{
    if (mistake)
        refuse("%s: line %d: %s", source->path, source->line, mistake);
}

void csv_read(struct source *source, struct results *results);
void json_read(struct source *source, struct results *results);
