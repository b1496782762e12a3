/* Info objects: keys and their values, in the order in which they were first set. */
#pragma once

#include "lib/object/impl.h"
#include "shm/base/map.h"

struct info {
    struct object object;
    struct map by_key, by_age;
};

/* The value of the hint "mpi_memory_alloc_kinds" on every kind of object. */
#define INFO_MEMORY_KINDS "mpi,system"

/* Free these with object_release(), or hand them to the user. `source` may be NULL. */
struct info *info_create(void);
struct info *info_copy(const struct info *source);

/* Copies both strings. */
void info_set(struct info *info, const char *key, const char *value);
void info_set_number(struct info *info, const char *key, int64_t value);
void info_set_flag(struct info *info, const char *key, bool value);

/* In these `info` may be NULL. A value that is missing, or is not of the right form, gives NULL
 * or the fallback, since hints are never errors. Letter case and outer spaces do not matter. */
const char *info_get(const struct info *info, const char *key);
bool info_value_is(const struct info *info, const char *key, const char *word);
bool info_get_flag(const struct info *info, const char *key, bool fallback);
int64_t info_get_number(const struct info *info, const char *key, int64_t fallback);

/* Copies as much of `text` as fits *capacity, which may be 0, and sets that to what all needs. */
void copy_out_string(const char *text, char *buffer, int *capacity);
