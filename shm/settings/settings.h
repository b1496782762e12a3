/* The RINGMPI_* settings. One table feeds the library, MPI_T, `mpiexec --help` and the manual. */
#pragma once

#include "shm/base/base.h"

#define SETTING_PREFIX "RINGMPI_"

enum setting_id {
    SETTING_EAGER_LIMIT,
    SETTING_BACKLOG_LIMIT,
    SETTING_RING_BYTES,
    SETTING_POOL_BYTES,
    SETTING_SPIN_MICROSECONDS,
    SETTING_SIMD,
    SETTING_CORES,
    SETTING_ALGORITHM,
    SETTING_TUNING_FILE,
    SETTING_IO_URING,
    SETTING_UNIVERSE_SIZE,
    SETTING_CONNECT_TIMEOUT,
    SETTING_INITIAL_ERRHANDLER,
    SETTING_DEADLOCK,
    SETTING_CHECK,
    SETTING_SHUFFLE,
    SETTING_ABI,
    SETTING_CACHE_DOMAINS,
    SETTING_FINDINGS,
    SETTING_KEEP_GOING,
    SETTING_WARNINGS_AS_ERRORS,
    SETTING_SUPPRESS,
    SETTING_PRINT_SUPPRESSIONS,
    SETTING_SUMMARY,
    SETTING_OUTPUT_LIMIT,
    SETTING_MEMORY_LIMIT,
    SETTING_KERNEL_COPY,
    SETTING_HOLD,
    SETTING_NODES,
    SETTING_NETWORK,
    SETTING_EXPLORE,
    SETTING_EXPLORE_LIMIT,
    SETTING_REPLAY,
    SETTING_COUNT,
};

enum setting_type {
    SETTING_NUMBER, /* may end in K, M or G */
    SETTING_SWITCH, /* 0 or 1, also written off/on, no/yes or false/true */
    SETTING_CHOICE, /* one of `choices`; its number is its index */
    SETTING_TEXT,
};

struct setting {
    const char *name; /* with the RINGMPI_ prefix */
    enum setting_type type;
    const char *initial;
    int64_t minimum, maximum;
    const char *const *choices; /* ends with NULL */
    const char *category;
    const char *help;
};

extern const struct setting settings[SETTING_COUNT];

/* Variables that the launcher sets for scripts, or the compiler wrappers read. Ends with NULL. */
extern const char *const setting_namesakes[];

/* Whether all ranks of a world need the same value. They need the same rules from
 * RINGMPI_TUNING_FILE too, but may find them under different names. */
static inline bool setting_is_world_wide(enum setting_id id)
{
    return id == SETTING_CHECK || id == SETTING_CORES || id == SETTING_ALGORITHM ||
           id == SETTING_NETWORK;
}

/* The environment is read on first use. A bad value leaves the initial one in force. */
int64_t setting_number(enum setting_id id);
const char *setting_text(enum setting_id id);

static inline bool setting_has_network(void)
{
    return *setting_text(SETTING_NETWORK);
}

/* Reads it again, for a program that has changed it since. */
void settings_read_environment(void);

/* MPI_UNIVERSE_SIZE. Managers spawn the difference, so it leaves room for a worker however few
 * CPUs there are. */
static inline int setting_universe_size(int ranks, int cpus)
{
    int64_t chosen = setting_number(SETTING_UNIVERSE_SIZE);
    return (int)(chosen ? chosen : max64(cpus, ranks + 1));
}

/* Returns false, and changes nothing, if `text` is not a valid value. */
bool setting_assign(enum setting_id id, const char *text);

/* The first NAME=VALUE with a misspelt name or a bad value, or NULL. */
const char *settings_find_mistake(char *const *environment);
