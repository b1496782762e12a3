#include "input.h"

#include "comparison.h"
#include "formats.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum { LONGEST_FILE = 16 * MIB };

/* The text is kept, because results point into it. */
static char *load(const char *path)
{
    static char **texts;
    static int count;
    FILE *file = fopen(path, "r");
    if (!file)
        refuse("cannot open %s: %s", path, strerror(errno));
    texts = grow(texts, count, sizeof *texts);
    char *text = texts[count++] = allocate(LONGEST_FILE + 1, 1);
    size_t bytes = fread(text, 1, LONGEST_FILE + 1, file);
    if (ferror(file))
        refuse("cannot read %s: %s", path, strerror(errno));
    fclose(file);
    if (bytes > LONGEST_FILE)
        refuse("%s is longer than %s", path, figure_of_bytes(LONGEST_FILE).text);
    if (strlen(text) < bytes)
        refuse("%s has null bytes, so it is UTF-16 or no text at all\n  Save it as UTF-8.", path);
    size_t mark_bytes = strlen(BYTE_ORDER_MARK);
    return strncmp(text, BYTE_ORDER_MARK, mark_bytes) == 0 ? text + mark_bytes : text;
}

static struct results read_file(const char *path)
{
    struct results results = {0};
    struct source source = {path, load(path), 1};
    if (source.next[strspn(source.next, " \t\r\n")] == '{')
        json_read(&source, &results);
    else
        csv_read(&source, &results);
    if (results.count == 0)
        refuse("%s holds no results", path);
    return results;
}

/* Returns a result that has the same case and label as another, or one with no benchmark. */
static struct result find_twin(const struct results *results)
{
    struct results sorted = results_sorted(results);
    struct result twin = {0};
    for (int i = 1; i < sorted.count && !twin.benchmark; i++)
        if (results_compare(&sorted.items[i - 1], &sorted.items[i]) == 0)
            twin = sorted.items[i];
    free(sorted.items);
    return twin;
}

static void refuse_twins(const struct results *results, const char *path)
{
    struct result twin = find_twin(results);
    if (twin.benchmark)
        refuse("%s repeats the result of '%s' for %s\n  Remove one, or change its label.", path,
               twin.label, result_case(&twin));
}

/* Two runs under one label, such as before and after a change, are told apart by their files. */
static void add_file(struct results *results, const char *path)
{
    struct results more = read_file(path);
    refuse_twins(&more, path);
    int first = results->count;
    for (int i = 0; i < more.count; i++)
        results_add(results, &more.items[i]);
    free(more.items);
    if (!find_twin(results).benchmark)
        return;
    for (int i = first; i < results->count && is_plain_text(path); i++)
        results->items[i].label = format_text("%s (%s)", results->items[i].label, path);
    refuse_twins(results, path);
}

static bool admits(const struct numbers *numbers, int64_t number)
{
    for (int i = 0; i < numbers->count; i++)
        if (numbers->items[i] == number)
            return true;
    return numbers->count == 0;
}

static bool is_selected(const struct options *options, const struct result *result)
{
    const struct benchmark *benchmark = find_benchmark(result->benchmark);
    bool has_size = !benchmark || benchmark->unit > 0;
    return (options->names.count == 0 || (benchmark && options_select(options, benchmark))) &&
           admits(&options->ranks, result->ranks) &&
           (!has_size || admits(&options->sizes, result->bytes));
}

void input_read_all(const struct options *options, struct results *results)
{
    for (int i = 0; i < options->inputs.count; i++)
        add_file(results, options->inputs.items[i]);
    int kept = 0;
    for (int i = 0; i < results->count; i++)
        if (is_selected(options, &results->items[i]))
            results->items[kept++] = results->items[i];
    results->count = kept;
    if (kept == 0)
        refuse("the files hold no results for these benchmarks, sizes and ranks");
    if (options->compares)
        comparison_require(results);
}
