/* One page with every plot. It has no scripts, and loads nothing. */
#include "comparison.h"
#include "formats.h"
#include "plot.h"

#include <stdlib.h>
#include <string.h>

static const char page_style[] =
    ":root{color-scheme:light dark;--faint:#8882}\n"
    "body{font:15px/1.5 system-ui,sans-serif;max-width:1500px;margin:auto;padding:1em 1.5em}\n"
    "h1{margin:.3em 0}h2{margin:0}p{margin:.2em 0 .7em;max-width:62em;opacity:.8}\n"
    "nav{display:flex;flex-wrap:wrap;gap:.35em;margin:1.2em 0}\n"
    "nav a{padding:0 .6em;border-radius:1em;background:var(--faint);color:inherit;"
    "text-decoration:none}\n"
    "main,.plots{display:grid;gap:1em;align-items:start;"
    "grid-template-columns:repeat(auto-fill,minmax(min(420px,100%),1fr))}\n"
    "main{row-gap:2em}.wide{grid-column:1/-1}section{min-width:0}\n"
    "figure{margin:0;padding:.4em;border:1px solid #8884;border-radius:8px}\n"
    "svg{display:block;width:100%}summary{cursor:pointer;opacity:.7;font-size:13px}\n"
    "td:nth-child(4){white-space:nowrap}\n"
    ".scroll{overflow-x:auto}table{border-collapse:collapse;font-size:14px}\n"
    "th,td{padding:.25em .8em;text-align:left;border-bottom:1px solid var(--faint)}\n"
    "figure table{width:100%;font-variant-numeric:tabular-nums}\n"
    "figure th,figure td{text-align:right}figure td{white-space:nowrap}small{opacity:.6}\n";

static void write_element(FILE *file, const char *tag, const char *text)
{
    fprintf(file, "<%s>", tag);
    write_escaped(file, text);
    fprintf(file, "</%s>", tag);
}

static void write_mean(FILE *file, const struct comparison *comparison, int run)
{
    struct mean mean = comparison_mean(comparison, run, ALL_CASES);
    if (mean.count > 0)
        fprintf(file, "<td>%.2f× <small>in %d cases</small></td>", mean.ratio, mean.count);
    else
        fputs("<td><small>no case in common</small></td>", file);
}

static void write_runs(FILE *file, const struct results *results)
{
    struct comparison comparison = comparison_of(results);
    bool compares = comparison.labels.count > 1;
    fprintf(
        file,
        "<div class='scroll'><table>\n<tr><th>Label<th>Library<th>Machine<th>Date<th>Settings%s\n",
        compares ? "<th>Time over the first's (geometric mean)" : "");
    for (int i = 0, run = 0; run < comparison.labels.count; i++) {
        const struct result *result = &results->items[i];
        if (strcmp(result->label, comparison.labels.items[run]) != 0)
            continue;
        fputs("<tr>", file);
        write_element(file, "th", result->label);
        write_element(file, "td", result->library);
        write_element(file, "td", result->machine);
        write_element(file, "td", result->date);
        write_element(file, "td", result->settings ? result->settings : "");
        if (compares)
            write_mean(file, &comparison, run);
        fputc('\n', file);
        run++;
    }
    fputs("</table></div>\n", file);
    comparison_free(&comparison);
}

static void write_cell(FILE *file, const struct plot *plot, struct results points, int64_t x)
{
    fputs("<td>", file);
    for (int i = 0; i < points.count; i++) {
        const struct result *point = &points.items[i];
        if (plot_x(plot, point) != x)
            continue;
        fprintf(file, "%s <small>%.0f%%</small>",
                figure_of(plot_y(plot, point, point->median)).text, result_spread(point));
        if (result_has_overlap(point))
            fprintf(file, " <small>overlap %.0f%%</small>", point->overlap);
    }
}

static void write_numbers(FILE *file, const struct plot *plot)
{
    fprintf(file,
            "<details><summary>Medians in %s, and their spread</summary>"
            "<div class='scroll'><table>\n<tr><th>%s",
            plot_unit(plot), plot->is_by_ranks ? "Ranks" : "Size");
    struct numbers rows = {0};
    for (int i = 0; i < plot->series_count; i++) {
        write_element(file, "th", plot->series[i].name);
        for (int k = 0; k < plot->series[i].points.count; k++)
            numbers_add(&rows, plot_x(plot, &plot->series[i].points.items[k]));
    }
    for (int row = 0; row < rows.count; row++) {
        fprintf(file, "\n<tr><td>%s", plot_x_figure(plot, rows.items[row]).text);
        for (int i = 0; i < plot->series_count; i++)
            write_cell(file, plot, plot->series[i].points, rows.items[row]);
    }
    fputs("\n</table></div></details>", file);
}

/* One line for each different thing that ran under the benchmark's name. */
static void write_variants(FILE *file, const struct results *results, const char *name)
{
    struct words lines = {0};
    for (int i = 0; i < results->count; i++) {
        const struct result *result = &results->items[i];
        if (strcmp(result->benchmark, name) == 0 &&
            strcmp(result->algorithm, DEFAULT_ALGORITHM) == 0 && *result_variant(result))
            words_index(&lines, join_texts(result->label, ": ", result_variant(result)));
    }
    for (int i = 0; i < lines.count; i++) {
        write_element(file, "small", lines.items[i]);
        fputs("<br>", file);
    }
    free(lines.items);
}

static void write_section(FILE *file, const struct results *results, const char *name)
{
    struct plots plots = plots_of(results, name);
    fprintf(file, "<section%s id='", plots.count > 1 ? " class='wide'" : "");
    write_escaped(file, name);
    fputs("'>", file);
    write_element(file, "h2", name);
    if (find_benchmark(name))
        write_element(file, "p", find_benchmark(name)->summary);
    write_variants(file, results, name);
    fputs("\n<div class='plots'>\n", file);
    for (int i = 0; i < plots.count; i++) {
        fputs("<figure>", file);
        svg_draw(file, &plots.items[i]);
        write_numbers(file, &plots.items[i]);
        fputs("</figure>\n", file);
    }
    fputs("</div></section>\n", file);
    plots_free(plots);
}

static void write_links(FILE *file, struct words benchmarks)
{
    fputs("<nav>\n", file);
    for (int i = 0; i < benchmarks.count; i++) {
        fputs("<a href='#", file);
        write_escaped(file, benchmarks.items[i]);
        fputs("'>", file);
        write_escaped(file, benchmarks.items[i]);
        fputs("</a>\n", file);
    }
    fputs("</nav>\n", file);
}

void html_write(FILE *file, const struct results *results)
{
    struct words benchmarks = {0};
    for (int i = 0; i < results->count; i++)
        words_index(&benchmarks, results->items[i].benchmark);
    fprintf(file,
            "<!DOCTYPE html>\n<html lang='en'>\n<meta charset='utf-8'>\n"
            "<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
            "<title>mpibench results</title>\n<style>\n%s%s</style>\n<h1>mpibench results</h1>\n"
            "<p>Both axes are logarithmic. Lines join the medians of the trials, and bands hold "
            "their middle half. Point at a name to pick out its line, or at a mark for its "
            "figures.</p>\n",
            page_style, svg_style);
    write_runs(file, results);
    write_links(file, benchmarks);
    fputs("<main>\n", file);
    for (int i = 0; i < benchmarks.count; i++)
        write_section(file, results, benchmarks.items[i]);
    fputs("</main>\n</html>\n", file);
    free(benchmarks.items);
}
