/* Sorts results into plots, and draws them. */
#pragma once

#include "benchmark.h"
#include "results.h"

/* The results that a line joins, from left to right. */
struct series {
    char name[320];
    int style;
    struct results points;
};

struct plot {
    char title[320];
    enum metric metric;
    bool is_by_ranks; /* else by size */
    int series_count;
    struct series *series;
};

struct plots {
    int count;
    struct plot *items;
};

/* One benchmark's plots. The first is the most telling. */
struct plots plots_of(const struct results *results, const char *benchmark);
void plots_free(struct plots plots);

static inline int64_t plot_x(const struct plot *plot, const struct result *result)
{
    return plot->is_by_ranks ? result->ranks : result->bytes;
}

struct figure plot_x_figure(const struct plot *plot, int64_t x);

/* What the plot shows for one of a result's times. */
static inline double plot_y(const struct plot *plot, const struct result *result, double time)
{
    if (plot->metric == TIME)
        return time;
    return (plot->metric == BANDWIDTH ? (double)result->bytes : 1) / time;
}

static inline const char *plot_unit(const struct plot *plot)
{
    return plot->metric == TIME ? "µs" : plot->metric == BANDWIDTH ? "MB/s" : "million/s";
}

/* An <svg> element, which needs svg_style somewhere in its document. */
void svg_draw(FILE *file, const struct plot *plot);
extern const char svg_style[];

/* Writes text for HTML or XML, inside or outside an attribute. */
void write_escaped(FILE *file, const char *text);
