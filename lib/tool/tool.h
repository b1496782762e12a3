/* What the parts of the tool interface, MPI_T, share. Functions return MPI_T_ERR_ codes.
 * Their bindings hold the library's lock, and have checked that the interface was started. */
#pragma once

#include "lib/object/impl.h"
#include "shm/base/list.h"
#include "shm/base/map.h"

/* Most outputs of MPI_T may be null pointers. */
#define TOOL_STORE(pointer, value) ((pointer) ? (void)(*(pointer) = (value)) : (void)0)

/* Control variables, performance variables, events and categories are each an array of items that
 * begin with their name. */
struct catalog {
    int count;
    const void *items;
    size_t item_bytes;
};

#define CATALOG(items) ARRAY_LENGTH(items), items, sizeof *(items)

static inline const char *catalog_name(const struct catalog *catalog, int index)
{
    return *(const char *const *)((const char *)catalog->items + index * catalog->item_bytes);
}

extern const struct catalog control_catalog, performance_catalog, event_catalog;

int catalog_count(const struct catalog *catalog, int *count);
int catalog_find(const struct catalog *catalog, const char *name, int *index);
int catalog_check(const struct catalog *catalog, int index);

bool tool_is_started(void);

/* Whether MPI_T was first started before MPI, so that settings can still take effect. */
bool tool_came_first(void);

/* Returns a string by MPI_T's convention. */
void tool_store_text(char *buffer, int *length, const char *text);

/* Stores a new, empty info object: no hint changes how events are delivered. */
void tool_store_no_hints(MPI_Info *info);

/* MPI_T's handles are pointers to structures that start with one of these. They are checked
 * against a map, and whatever is left goes when the interface is finalized. */
enum tool_kind { TOOL_CONTROL, TOOL_SESSION, TOOL_PERFORMANCE, TOOL_REGISTRATION };

struct tool_handle {
    struct map_node node;
    enum tool_kind kind;
    struct list link;    /* in its group */
    struct list members; /* a group of handles that are freed with this one */
};

/* `group` is a list for the handle to join, or NULL. */
void *tool_handle_create(enum tool_kind kind, size_t bytes, struct list *group);
int tool_handle_check(enum tool_kind kind, const void *handle);
void tool_handle_free(void *handle);

/* An MPI_T_enum points to one of these. An item's value is its index. */
struct enumeration {
    const char *name;
    const char *const *items; /* ends with NULL */
};
