/* Every collective's algorithms by name, and the built-in choice among them. */
#pragma once

#include "coll/algorithms.h"

/* The most ranks that may share a board (see lib/collective/board.h). */
enum { COLL_BOARD_MAX_RANKS = 128 };

struct algorithm {
    const char *name;
    coll_builder *build;
    bool uses_board; /* if there is one */
};

/* What the ranks of a communicator run on. */
enum cores {
    NEAR_CORES = 1,       /* a core each, with one cache for all */
    FAR_CORES = 2,        /* a core each, in several cache domains */
    FEW_SHARED_CORES = 4, /* so a tree saves no time, and costs turns */
    MANY_SHARED_CORES = 8,
    SHARED_CORES = FEW_SHARED_CORES | MANY_SHARED_CORES,
    OWN_CORES = NEAR_CORES | FAR_CORES,
    ANY_CORES = OWN_CORES | SHARED_CORES,
};

static inline enum cores cores_for(int64_t job_size, int64_t core_count, bool has_domains)
{
    if (job_size > core_count)
        return core_count <= 4 ? FEW_SHARED_CORES : MANY_SHARED_CORES;
    return has_domains ? FAR_CORES : NEAR_CORES;
}

struct preference {
    enum cores cores;
    int fewest_ranks;
    int64_t most_bytes;
    const struct algorithm *algorithm;
};

struct catalog_entry {
    const char *name;
    const struct algorithm *const *algorithms; /* ends with NULL */
    /* The first that applies wins. The last always does, and needs no board. */
    const struct preference *preferences;
    coll_builder *between_groups;
};

extern const struct catalog_entry catalog[COLL_KIND_COUNT];

/* The name of the null algorithm, which leaves the choice to the library. */
#define CATALOG_DEFAULT "default"

/* These ignore letter case. For an unknown name they return an allocated message, else NULL. */
char *catalog_find_kind(const char *name, enum coll_kind *kind);
char *catalog_find_algorithm(enum coll_kind kind, const char *name,
                             const struct algorithm **algorithm);

/* `algorithm` is ignored on an intercommunicator, which has one for each collective. Before the
 * call, `is_on_board` says whether there is a board, and after it whether the schedule uses it. */
void catalog_build(struct schedule *schedule, const struct coll_args *args,
                   const struct algorithm *algorithm);
