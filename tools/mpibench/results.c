#include "results.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* These keep a plot's axes finite. */
#define SHORTEST_TIME 1e-9
#define LONGEST_TIME 1e15
#define LARGEST_INTEGER ((int64_t)1 << 53)

enum { WIDEST_GOOD_SPREAD = 10, SPREADS_TO_NAME = 3 };

#define AT(member) offsetof(struct result, member)

const struct field fields[FIELD_COUNT] = {
    {"label", FIELD_TEXT, AT(label)},
    {"benchmark", FIELD_TEXT, AT(benchmark)},
    {"algorithm", FIELD_TEXT, AT(algorithm)},
    {"ranks", FIELD_INTEGER, AT(ranks)},
    {"bytes", FIELD_INTEGER, AT(bytes)},
    {"median_us", FIELD_TIME, AT(median)},
    {"min_us", FIELD_TIME, AT(min)},
    {"q1_us", FIELD_TIME, AT(lower_quartile)},
    {"q3_us", FIELD_TIME, AT(upper_quartile)},
    {"max_us", FIELD_TIME, AT(max)},
    {"mb_per_s", FIELD_BANDWIDTH, AT(median)},
    {"operations_per_s", FIELD_RATE, AT(median)},
    {"trials", FIELD_INTEGER, AT(trials)},
    {"operations_per_trial", FIELD_INTEGER, AT(operations)},
    {"library", FIELD_TEXT, AT(library)},
    {"machine", FIELD_TEXT, AT(machine)},
    {"date", FIELD_TEXT, AT(date)},
    {"settings", FIELD_TEXT, AT(settings)},
    {"forced_algorithm", FIELD_TEXT, AT(forced_algorithm)},
    {"datatype", FIELD_TEXT, AT(datatype)},
    {"operation", FIELD_TEXT, AT(operation)},
    {"buffers", FIELD_TEXT, AT(buffers)},
    {"overlap_percent", FIELD_PERCENT, AT(overlap)},
};

void results_add(struct results *results, const struct result *result)
{
    results->items = grow(results->items, results->count, sizeof *result);
    results->items[results->count++] = *result;
}

int results_compare(const void *first, const void *second)
{
    const struct result *a = first, *b = second;
    int order = strcmp(a->benchmark, b->benchmark);
    if (!order)
        order = (a->ranks > b->ranks) - (a->ranks < b->ranks);
    if (!order)
        order = (a->bytes > b->bytes) - (a->bytes < b->bytes);
    if (!order)
        order = strcmp(a->algorithm, b->algorithm);
    return order ? order : strcmp(a->label, b->label);
}

struct results results_sorted(const struct results *results)
{
    struct results sorted = {results->count,
                             allocate((size_t)results->count, sizeof(struct result))};
    for (int i = 0; i < sorted.count; i++)
        sorted.items[i] = results->items[i];
    qsort(sorted.items, (size_t)sorted.count, sizeof(struct result), results_compare);
    return sorted;
}

double result_spread(const struct result *result)
{
    return 100 * (result->upper_quartile - result->lower_quartile) / result->median;
}

static int compare_spreads(const void *first, const void *second)
{
    double a = result_spread(first), b = result_spread(second);
    return a != b ? (a < b) - (a > b) : results_compare(first, second);
}

void results_warn_of_spread(const struct results *results)
{
    struct results wide = {0};
    for (int i = 0; i < results->count; i++)
        if (result_spread(&results->items[i]) > WIDEST_GOOD_SPREAD)
            results_add(&wide, &results->items[i]);
    if (wide.count == 0)
        return;
    qsort(wide.items, (size_t)wide.count, sizeof *wide.items, compare_spreads);
    warn("warning: %d of %d results have a spread above %d%%, so do not rely on them", wide.count,
         results->count, WIDEST_GOOD_SPREAD);
    for (int i = 0; i < wide.count && i < SPREADS_TO_NAME; i++)
        fprintf(stderr, "  %.0f%% in %s, for %s\n", result_spread(&wide.items[i]),
                result_case(&wide.items[i]), wide.items[i].label);
    fputs("  Measure on an idle machine with a core for each rank, or with a longer --time.\n",
          stderr);
    free(wide.items);
}

const char *result_case(const struct result *result)
{
    bool is_raced = strcmp(result->algorithm, DEFAULT_ALGORITHM) != 0;
    return format_text("%s of %s on %" PRId64 " ranks",
                       join_texts(result->benchmark, " by ", is_raced ? result->algorithm : NULL),
                       figure_of_bytes(result->bytes).text, result->ranks);
}

const char *result_variant(const struct result *result)
{
    const char *text = join_texts(result->datatype, ", ", result->operation);
    if (result->buffers)
        text = join_texts(text, ", ", format_text("%s buffers", result->buffers));
    if (result->forced_algorithm)
        text = join_texts(text, ", ", format_text("forced to %s", result->forced_algorithm));
    return text;
}

bool results_share_heading(const struct result *first, const struct result *second)
{
    return first->ranks == second->ranks && strcmp(first->benchmark, second->benchmark) == 0;
}

const struct field *find_field(const char *name)
{
    for (int i = 0; i < FIELD_COUNT; i++)
        if (strcasecmp(name, fields[i].name) == 0)
            return &fields[i];
    return NULL;
}

static void *member(const struct field *field, const struct result *result)
{
    return (char *)result + field->offset;
}

const char *field_text(const struct field *field, const struct result *result)
{
    return *(const char **)member(field, result);
}

static bool is_optional(const struct field *field)
{
    return field >= &fields[REQUIRED_FIELD_COUNT];
}

bool field_is_absent(const struct field *field, const struct result *result)
{
    if (field->type == FIELD_PERCENT)
        return !result_has_overlap(result);
    return is_optional(field) && (!field_text(field, result) || !*field_text(field, result));
}

struct figure field_number(const struct field *field, const struct result *result)
{
    struct figure figure;
    if (field->type == FIELD_INTEGER) {
        snprintf(figure.text, sizeof figure.text, "%" PRId64, *(int64_t *)member(field, result));
        return figure;
    }
    /* Derived fields follow the time as it is stored, so that converting a file changes nothing. */
    snprintf(figure.text, sizeof figure.text, "%.6g", *(double *)member(field, result));
    double amount = field->type == FIELD_RATE ? 1e6 : (double)result->bytes;
    if (field->type == FIELD_RATE || field->type == FIELD_BANDWIDTH)
        snprintf(figure.text, sizeof figure.text, "%.6g", amount / strtod(figure.text, NULL));
    return figure;
}

static bool read_integer(const char *text, int64_t *integer)
{
    char *end;
    *integer = strtoll(text, &end, 10);
    return isdigit((unsigned char)*text) && *integer <= LARGEST_INTEGER &&
           (!*end || strcmp(end, ".0") == 0);
}

static bool read_time(const char *text, double *time)
{
    char *end;
    *time = strtod(text, &end);
    return !*end && *time >= SHORTEST_TIME && *time <= LONGEST_TIME;
}

static bool read_percent(const char *text, double *percent)
{
    char *end;
    *percent = *text ? strtod(text, &end) : NO_OVERLAP;
    return !*text || ((!*end || strcmp(end, "%") == 0) && *percent >= 0 && *percent <= 100);
}

/* Only these hold names of mpibench's own, which have no capitals. */
static bool ignores_case(const struct field *field)
{
    return field->offset == AT(benchmark) || field->offset == AT(algorithm) ||
           (field->offset >= AT(forced_algorithm) && field->offset <= AT(buffers));
}

const char *field_read(const struct field *field, struct result *result, char *text)
{
    text = trim(text);
    if (!is_plain_text(text))
        return format_text("%s is not one line of UTF-8 text", field->name);
    if (ignores_case(field))
        lower(text);
    if (field->type == FIELD_TEXT)
        *(const char **)member(field, result) = *text || !is_optional(field) ? text : NULL;
    if (field->type == FIELD_INTEGER && !read_integer(text, member(field, result)))
        return format_text("%s is '%.40s', not a whole number in plain digits", field->name, text);
    if (field->type == FIELD_TIME && !read_time(text, member(field, result)))
        return format_text("%s is '%.40s', not a positive time such as 1.25", field->name, text);
    if (field->type == FIELD_PERCENT && !read_percent(text, member(field, result)))
        return format_text("%s is '%.40s', not a number from 0 to 100", field->name, text);
    return NULL;
}

static bool is_filled_in(const struct field *field, const struct result *result)
{
    if (field->type == FIELD_TEXT) {
        bool names_the_case = field < find_field("ranks");
        return field_text(field, result) && (*field_text(field, result) || !names_the_case);
    }
    if (field->type == FIELD_INTEGER)
        return *(int64_t *)member(field, result) >= (field->offset == AT(bytes) ? 0 : 1);
    return *(double *)member(field, result) > 0;
}

const char *result_check(const struct result *result)
{
    for (int i = 0; i < REQUIRED_FIELD_COUNT; i++)
        if (!is_filled_in(&fields[i], result))
            return format_text("a result has no %s", fields[i].name);
    if (result->min > result->lower_quartile || result->lower_quartile > result->median ||
        result->median > result->upper_quartile || result->upper_quartile > result->max)
        return "min_us, q1_us, median_us, q3_us and max_us do not rise in that order";
    return NULL;
}

const char *version_check(const char *text)
{
    int64_t version;
    if (!read_integer(text, &version) || version < 1)
        return format_text("'%.40s' is not a version of mpibench's format", text);
    if (version > RESULTS_VERSION)
        return format_text("version %s of the format is newer than this mpibench, which reads %d",
                           text, RESULTS_VERSION);
    return NULL;
}
