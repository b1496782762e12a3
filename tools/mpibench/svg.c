/* Draws a log-log plot: a line through the medians, in a band between the quartiles. */
#include "formats.h"
#include "plot.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { WIDTH = 560, LEFT = 66, RIGHT = WIDTH - 22, TOP = 36, BOTTOM = 300 };
enum { LEGEND_TOP = BOTTOM + 60, LEGEND_ROW = 19, LEGEND_KEY = 30, LETTER_WIDTH = 7 };
enum { MOST_X_LABELS = 7, MOST_Y_LABELS = 9 };

/* Okabe and Ito's colours suit colour-blind readers. Marks differ too, and repeat at another pace.
 */
static const char *const colors[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                     "#e69f00", "#56b4e9", "#888888"};
static const char *const marks[] = {"m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0", "m-3-3h6v6h-6z",
                                    "m0-4.5l4 7.5h-8z", "m0-4.5l4.5 4.5-4.5 4.5-4.5-4.5z",
                                    "m0 4.5l4-7.5h-8z"};

const char svg_style[] = "svg text{font:12px system-ui,sans-serif;fill:currentColor}\n"
                         "svg .title{font-size:14px;font-weight:600}\n"
                         "svg .grid{stroke:currentColor;opacity:.14}\n"
                         "svg .minor{opacity:.05}\n"
                         "svg .frame{stroke:currentColor;opacity:.45;fill:none}\n"
                         "svg .line{fill:none;stroke-width:1.8;stroke-linejoin:round}\n"
                         "svg .band{opacity:.16}\n"
                         "svg .mark{stroke:transparent;stroke-width:9}\n"
                         "svg:has(.series:hover) .series:not(:hover){opacity:.15}\n";

/* A range of logarithms: of base 2 along x, and of base 10 along y. */
struct range {
    double low, high;
};

struct canvas {
    FILE *file;
    const struct plot *plot;
    struct range x, y;
};

void write_escaped(FILE *file, const char *text)
{
    for (; *text; text++) {
        if (strchr("<>&\"'", *text))
            fprintf(file, "&#%d;", *text);
        else
            fputc(*text, file);
    }
}

/* An empty message stands one step to the left of one byte. */
static double log_x(int64_t value)
{
    return value > 0 ? log2((double)value) : -1;
}

static void widen(struct range *range, double value)
{
    range->low = fmin(range->low, value);
    range->high = fmax(range->high, value);
}

static void fit_ranges(struct canvas *canvas)
{
    const struct plot *plot = canvas->plot;
    canvas->x = canvas->y = (struct range){INFINITY, -INFINITY};
    for (int i = 0; i < plot->series_count; i++) {
        for (int k = 0; k < plot->series[i].points.count; k++) {
            const struct result *point = &plot->series[i].points.items[k];
            widen(&canvas->x, log_x(plot_x(plot, point)));
            widen(&canvas->y, log10(plot_y(plot, point, point->lower_quartile)));
            widen(&canvas->y, log10(plot_y(plot, point, point->upper_quartile)));
        }
    }
    canvas->x = (struct range){floor(canvas->x.low), ceil(canvas->x.high)};
    double height = canvas->y.high - canvas->y.low, margin = fmax(0.05 * height, (1 - height) / 2);
    canvas->y = (struct range){canvas->y.low - margin, canvas->y.high + margin};
}

static double x_at(const struct canvas *canvas, double logarithm)
{
    double width = canvas->x.high - canvas->x.low;
    double fraction = width > 0 ? (logarithm - canvas->x.low) / width : 0.5;
    return LEFT + (0.03 + 0.94 * fraction) * (RIGHT - LEFT);
}

static double y_at(const struct canvas *canvas, double value)
{
    return BOTTOM -
           (log10(value) - canvas->y.low) / (canvas->y.high - canvas->y.low) * (BOTTOM - TOP);
}

static void draw_x_axis(const struct canvas *canvas)
{
    int low = (int)canvas->x.low, high = (int)canvas->x.high;
    for (int power = low; power <= high; power += (high - low) / MOST_X_LABELS + 1) {
        int64_t value = power < 0 ? 0 : (int64_t)1 << power;
        double x = x_at(canvas, power);
        fprintf(canvas->file,
                "<path class='grid' d='M%.1f %dV%d'/>"
                "<text x='%.1f' y='%d' text-anchor='middle'>%s</text>\n",
                x, TOP, BOTTOM, x, BOTTOM + 17, plot_x_figure(canvas->plot, value).text);
    }
    fprintf(canvas->file, "<text x='%d' y='%d' text-anchor='middle'>%s</text>\n",
            (LEFT + RIGHT) / 2, BOTTOM + 36, canvas->plot->is_by_ranks ? "Ranks" : "Size");
}

static void draw_y_axis(const struct canvas *canvas)
{
    static const char *const quantities[] = {
        [TIME] = "Time", [BANDWIDTH] = "Bandwidth", [RATE] = "Messages"};
    double decades = canvas->y.high - canvas->y.low;
    for (int power = (int)floor(canvas->y.low); power <= canvas->y.high; power++) {
        for (int digit = 1; digit <= 9; digit++) {
            double value = digit * pow(10, power), y = y_at(canvas, value);
            bool has_label = digit == 1 ? power % ((int)decades / MOST_Y_LABELS + 1) == 0
                                        : (digit == 2 || digit == 5) && decades < 2.5;
            if (y < TOP || y > BOTTOM || (!has_label && decades > 4))
                continue;
            fprintf(canvas->file, "<path class='grid%s' d='M%d %.1fH%d'/>",
                    has_label ? "" : " minor", LEFT, y, RIGHT);
            if (has_label)
                fprintf(canvas->file, "<text x='%d' y='%.1f' text-anchor='end'>%g</text>\n",
                        LEFT - 6, y + 4, value);
        }
    }
    fprintf(canvas->file,
            "<text transform='translate(14 %d) rotate(-90)' text-anchor='middle'>"
            "%s (%s), %s is better</text>\n",
            (TOP + BOTTOM) / 2, quantities[canvas->plot->metric], plot_unit(canvas->plot),
            canvas->plot->metric == TIME ? "lower" : "higher");
}

static void write_point(const struct canvas *canvas, const struct result *point, double time)
{
    fprintf(canvas->file, "%.1f,%.1f ", x_at(canvas, log_x(plot_x(canvas->plot, point))),
            y_at(canvas, plot_y(canvas->plot, point, time)));
}

static void draw_line(const struct canvas *canvas, struct results points, const char *color)
{
    /* The outline shows the spread of a lone point too. */
    fprintf(canvas->file, "<polygon class='band' stroke='%s' stroke-width='%d' points='", color,
            points.count == 1 ? 8 : 0);
    for (int i = 0; i < points.count; i++)
        write_point(canvas, &points.items[i], points.items[i].lower_quartile);
    for (int i = points.count - 1; i >= 0; i--)
        write_point(canvas, &points.items[i], points.items[i].upper_quartile);
    fprintf(canvas->file, "'/>\n<polyline class='line' stroke='%s' points='", color);
    for (int i = 0; i < points.count; i++)
        write_point(canvas, &points.items[i], points.items[i].median);
    fputs("'/>\n", canvas->file);
}

static void draw_mark(const struct canvas *canvas, const struct series *series,
                      const struct result *point)
{
    FILE *file = canvas->file;
    fputs("<path class='mark' d='M", file);
    write_point(canvas, point, point->median);
    fprintf(file, "%s'><title>", marks[series->style % LENGTH(marks)]);
    write_escaped(file, series->name);
    fprintf(file, "\n%s on %" PRId64 " ranks: %s %s, spread %.1f%%</title></path>\n",
            figure_of_bytes(point->bytes).text, point->ranks,
            figure_of(plot_y(canvas->plot, point, point->median)).text, plot_unit(canvas->plot),
            result_spread(point));
}

static int legend_columns(const struct plot *plot)
{
    size_t longest = 0;
    for (int i = 0; i < plot->series_count; i++)
        if (strlen(plot->series[i].name) > longest)
            longest = strlen(plot->series[i].name);
    int columns = (RIGHT - LEFT) / (LEGEND_KEY + ((int)longest + 1) * LETTER_WIDTH);
    return columns > 0 ? columns : 1;
}

static void draw_series(const struct canvas *canvas, int index)
{
    const struct series *series = &canvas->plot->series[index];
    const char *color = colors[series->style % LENGTH(colors)];
    fprintf(canvas->file, "<g class='series' fill='%s'>\n", color);
    draw_line(canvas, series->points, color);
    for (int i = 0; i < series->points.count; i++)
        draw_mark(canvas, series, &series->points.items[i]);

    int columns = legend_columns(canvas->plot);
    int x = LEFT + index % columns * (RIGHT - LEFT) / columns;
    int y = LEGEND_TOP + index / columns * LEGEND_ROW;
    fprintf(canvas->file,
            "<path class='line' stroke='%s' d='M%d %dh24'/><path class='mark' d='M%d %d%s'/>"
            "<text x='%d' y='%d'>",
            color, x, y, x + 12, y, marks[series->style % LENGTH(marks)], x + LEGEND_KEY, y + 4);
    write_escaped(canvas->file, series->name);
    fputs("</text></g>\n", canvas->file);
}

static int height_of(const struct plot *plot)
{
    return LEGEND_TOP + ((plot->series_count - 1) / legend_columns(plot) + 1) * LEGEND_ROW;
}

void svg_draw(FILE *file, const struct plot *plot)
{
    struct canvas canvas = {.file = file, .plot = plot};
    fit_ranges(&canvas);
    fprintf(file, "<svg viewBox='0 0 %d %d' role='img' aria-label='", WIDTH, height_of(plot));
    write_escaped(file, plot->title);
    fprintf(file, "'>\n<text class='title' x='%d' y='%d'>", LEFT, TOP - 13);
    write_escaped(file, plot->title);
    fputs("</text>\n", file);
    draw_x_axis(&canvas);
    draw_y_axis(&canvas);
    fprintf(file, "<path class='frame' d='M%d %dV%dH%d'/>\n", LEFT, TOP, BOTTOM, RIGHT);
    for (int i = 0; i < plot->series_count; i++)
        draw_series(&canvas, i);
    fputs("</svg>\n", file);
}

void svg_write(FILE *file, const struct results *results)
{
    const char *benchmark = results->items[0].benchmark;
    for (int i = 0; i < results->count; i++)
        if (strcmp(results->items[i].benchmark, benchmark) != 0)
            refuse(SVG_NEEDS_ONE_BENCHMARK);
    struct plots plots = plots_of(results, benchmark);
    fprintf(file,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' color='#1f2328'>\n"
            "<style>\n%s</style>\n<rect width='100%%' height='100%%' fill='#fff'/>\n",
            WIDTH, height_of(plots.items), svg_style);
    svg_draw(file, plots.items);
    fputs("</svg>\n", file);
    plots_free(plots);
}
