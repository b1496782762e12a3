/* Results, and the fields that CSV and JSON store them in. */
#pragma once

#include "support.h"

#include <stddef.h>

/* Of the CSV and JSON formats. A new field needs no new version, since readers skip it. */
enum { RESULTS_VERSION = 1 };

#define DEFAULT_ALGORITHM "default"

struct result {
    const char *label, *library, *machine, *date;
    const char *benchmark, *algorithm;
    const char *settings, *forced_algorithm, *datatype, *operation, *buffers; /* each may be NULL */
    int64_t ranks, bytes;
    int64_t trials, operations;                              /* the latter in each trial */
    double min, lower_quartile, median, upper_quartile, max; /* microseconds per operation */
    double overlap;                                          /* in percent, or NO_OVERLAP */
};

enum { NO_OVERLAP = -1 };

static inline bool result_has_overlap(const struct result *result)
{
    return result->overlap >= 0;
}

struct results {
    int count;
    struct result *items;
};

void results_add(struct results *results, const struct result *result);

/* Orders by benchmark, ranks, bytes, algorithm and label. Takes two results, as qsort() does. */
int results_compare(const void *first, const void *second);

/* A copy in that order, whose items the caller frees. */
struct results results_sorted(const struct results *results);

/* The interquartile range, in percent of the median. */
double result_spread(const struct result *result);

/* Names, on standard error, the widest spreads if any is too wide to trust. */
void results_warn_of_spread(const struct results *results);

/* Such as "bcast of 8 B on 4 ranks". */
const char *result_case(const struct result *result);

/* Such as "float, max, cold buffers"; empty if nothing of the kind is recorded. */
const char *result_variant(const struct result *result);

/* Whether they are of one benchmark, on as many ranks. */
bool results_share_heading(const struct result *first, const struct result *second);

/* A derived field is written for the user's convenience, and never read. */
enum field_type {
    FIELD_TEXT,
    FIELD_INTEGER,
    FIELD_TIME,
    FIELD_PERCENT,
    FIELD_BANDWIDTH,
    FIELD_RATE
};

struct field {
    const char *name;
    enum field_type type;
    size_t offset;
};

/* A file may lack those after the required ones. */
enum { REQUIRED_FIELD_COUNT = 17, FIELD_COUNT = 23 };
extern const struct field fields[FIELD_COUNT];

/* Ignores letter case. Returns NULL for an unknown name. */
const struct field *find_field(const char *name);

/* An optional field that has no value is left out of JSON, and empty in CSV. */
bool field_is_absent(const struct field *field, const struct result *result);

const char *field_text(const struct field *field, const struct result *result);
struct figure field_number(const struct field *field, const struct result *result);

/* These return NULL, or what is wrong. A result that is being read starts as RESULT_UNREAD, and
 * keeps pointers to `text`. */
#define RESULT_UNREAD ((struct result){.bytes = -1, .overlap = NO_OVERLAP})
const char *field_read(const struct field *field, struct result *result, char *text);
const char *result_check(const struct result *result);
const char *version_check(const char *text);
