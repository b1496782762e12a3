#include "plot.h"

#include "lists.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* In place of a rank count or a size: all of them. */
enum { ANY = -1 };

/* What one benchmark's results cover. */
struct survey {
    const char *name;
    const struct benchmark *benchmark; /* NULL if it is of a later mpibench */
    struct results results;            /* sorted */
    struct words labels;               /* of all benchmarks, so that each keeps its colour */
    struct words algorithms;
    struct numbers ranks, sizes;
    bool has_many_labels;
};

static void take_survey(struct survey *survey, const struct results *all)
{
    struct results own = {0};
    for (int i = 0; i < all->count; i++) {
        const struct result *result = &all->items[i];
        words_index(&survey->labels, result->label);
        if (strcmp(result->benchmark, survey->name) != 0)
            continue;
        results_add(&own, result);
        words_index(&survey->algorithms, result->algorithm);
        numbers_add(&survey->ranks, result->ranks);
        numbers_add(&survey->sizes, result->bytes);
        survey->has_many_labels |= strcmp(result->label, own.items[0].label) != 0;
    }
    survey->results = results_sorted(&own);
    free(own.items);
}

/* A series that has no points yet. In a plot of all rank counts by size, each count has one. */
static struct series series_of(struct survey *survey, const struct result *result, bool by_count)
{
    struct series series = {0};
    if (by_count) {
        snprintf(series.name, sizeof series.name, "%" PRId64 " ranks", result->ranks);
        while (survey->ranks.items[series.style] != result->ranks)
            series.style++;
        return series;
    }
    series.style = words_index(&survey->labels, result->label) +
                   words_index(&survey->algorithms, result->algorithm) * survey->labels.count;
    if (survey->algorithms.count == 1)
        snprintf(series.name, sizeof series.name, "%s", result->label);
    else
        snprintf(series.name, sizeof series.name, "%s%s%s",
                 survey->has_many_labels ? result->label : "", survey->has_many_labels ? ": " : "",
                 result->algorithm);
    return series;
}

/* Keeps the series in the order of their styles. */
static void add_point(struct plot *plot, struct series series, const struct result *result)
{
    int index = 0;
    while (index < plot->series_count && plot->series[index].style < series.style)
        index++;
    if (index == plot->series_count || plot->series[index].style != series.style) {
        plot->series = grow(plot->series, plot->series_count, sizeof series);
        memmove(&plot->series[index + 1], &plot->series[index],
                (size_t)(plot->series_count++ - index) * sizeof series);
        plot->series[index] = series;
    }
    results_add(&plot->series[index].points, result);
}

static void add_plot(struct plots *plots, struct survey *survey, int64_t ranks, int64_t bytes)
{
    struct plot plot = {.is_by_ranks = bytes != ANY};
    /* An empty message has no bandwidth that a logarithmic axis could show. */
    if (survey->benchmark && (survey->benchmark->metric != BANDWIDTH || bytes != 0))
        plot.metric = survey->benchmark->metric;
    if (ranks != ANY)
        snprintf(plot.title, sizeof plot.title, "%s on %" PRId64 " ranks", survey->name, ranks);
    else if (bytes != ANY && (!survey->benchmark || survey->benchmark->unit))
        snprintf(plot.title, sizeof plot.title, "%s of %s", survey->name,
                 figure_of_bytes(bytes).text);
    else
        snprintf(plot.title, sizeof plot.title, "%s", survey->name);

    for (int i = 0; i < survey->results.count; i++) {
        const struct result *result = &survey->results.items[i];
        if ((ranks == ANY || result->ranks == ranks) && (bytes == ANY || result->bytes == bytes) &&
            plot_y(&plot, result, result->median) > 0)
            add_point(&plot, series_of(survey, result, ranks == ANY && bytes == ANY), result);
    }
    if (plot.series_count > 0) {
        plots->items = grow(plots->items, plots->count, sizeof plot);
        plots->items[plots->count++] = plot;
    }
}

struct plots plots_of(const struct results *results, const char *benchmark)
{
    struct survey survey = {.name = benchmark, .benchmark = find_benchmark(benchmark)};
    take_survey(&survey, results);
    const struct numbers *ranks = &survey.ranks, *sizes = &survey.sizes;
    bool has_rivals = survey.has_many_labels || survey.algorithms.count > 1;

    struct plots plots = {0};
    if (sizes->count > 1 && ranks->count > 1 && !has_rivals)
        add_plot(&plots, &survey, ANY, ANY);
    else if (sizes->count > 1)
        for (int i = ranks->count - 1; i >= 0; i--)
            add_plot(&plots, &survey, ranks->items[i], ANY);
    if (sizes->count == 1 || (ranks->count > 1 && has_rivals))
        add_plot(&plots, &survey, ANY, sizes->items[0]);
    if (sizes->count > 1 && ranks->count > 1 && has_rivals)
        add_plot(&plots, &survey, ANY, sizes->items[sizes->count - 1]);

    free(survey.results.items);
    free(survey.labels.items);
    free(survey.algorithms.items);
    return plots;
}

void plots_free(struct plots plots)
{
    for (int i = 0; i < plots.count; i++) {
        for (int k = 0; k < plots.items[i].series_count; k++)
            free(plots.items[i].series[k].points.items);
        free(plots.items[i].series);
    }
    free(plots.items);
}

struct figure plot_x_figure(const struct plot *plot, int64_t x)
{
    struct figure count;
    snprintf(count.text, sizeof count.text, "%" PRId64, x);
    return plot->is_by_ranks ? count : figure_of_bytes(x);
}
