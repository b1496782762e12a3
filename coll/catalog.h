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

enum crowding { OWN_CORES = 1, SHARED_CORES = 2, ANY_CORES = OWN_CORES | SHARED_CORES };

struct preference {
    enum crowding crowding;
    int most_ranks;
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
