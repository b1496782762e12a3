/* Lets an observer hear of the program's own loads, stores and frees in ranges of its choice.
 *
 * Only code that `mpicc --check` built tells of them. Memory that nobody watches costs that code a
 * call and a test for each access. */
#pragma once

#include "dtype/dtype.h"
#include "lib/object/call.h"
#include "shm/checked.h"

enum {
    WATCH_LOADS = 1 << TOUCH_LOAD,
    WATCH_STORES = 1 << TOUCH_STORE,
    WATCH_FREES = 1 << TOUCH_FREE,
    WATCH_RETURNS = 1 << TOUCH_RETURN,
};

/* Lives for good, and starts with only its functions set. */
struct watcher {
    /* Runs before the touch, in its thread, under the library's lock, and never inside an MPI call
     * or its callbacks. The touch may reach beyond the range, and now and then it misses all. */
    void (*touched)(const struct touch *touch);
    /* NULL, or a shortcut that runs first, with no lock, for any touch near what anybody watches.
     * Returns true if `touched` need not run. */
    bool (*absorbs)(const struct touch *touch);

    struct watcher *next;
    struct watch_cells *cells;
};

/* The runtime of a checked program, or NULL. With none, the next two calls do nothing. */
struct checked_runtime *checked_runtime(void);

/* `range.offset` is an address, and `kinds` a sum of WATCH_ bits. Ranges may overlap, and each is
 * removed with the arguments that added it. Both take time for each page, under the lock. */
void watch_add(struct watcher *watcher, struct run range, unsigned kinds);
void watch_remove(struct watcher *watcher, struct run range, unsigned kinds);

/* The one record of the deed and stack of the touch that a watcher is hearing of. It serves
 * finding_report() and site_words(): "store at halo.c:41". */
struct site *site_of_touch(const struct touch *touch);

/* The same with no stack, for code that ran earlier. `deed` is a constant. */
struct site *site_of_code(const char *deed, const void *code);

/* The stack frame of the function whose touch a watcher is hearing of. */
struct run frame_of_touch(const struct touch *touch);

struct stack_frame {
    struct run memory;
    const void *code; /* where its function goes on */
};

/* The frame that holds the address, of a function that led to the call. Empty if there is none. */
struct stack_frame frame_holding(const struct call *call, int64_t address);
