#include "lib/race/windows.h"

#include "lib/collective/internal.h"
#include "lib/info/info.h"
#include "lib/inspect/arguments.h"
#include "lib/race/signals.h"
#include "shm/heap.h"

#include <stdlib.h>

static struct map raced_windows; /* by handle */

struct shared_parts {
    shm_offset history, signals, gates;
};

struct win *call_win(const struct call *call)
{
    int position = call_find(call, "win");
    if (position < 0)
        return NULL;
    if (!call->procedure->parameters[position].is_indirect)
        return call_object(call, OBJECT_WIN);
    const MPI_Win *handle = call_pointer(call, "win");
    return handle ? win_from_handle(*handle) : NULL;
}

struct raced_window *raced_window_of(const struct win *win)
{
    struct map_node *node = win ? map_find(&raced_windows, number_key(win->object.handle)) : NULL;
    struct raced_window *window = MAP_ITEM(node, struct raced_window, node);
    return window && window->win ? window : NULL;
}

static size_t gates_bytes(void)
{
    return sizeof(struct gates) + GATE_COUNT * vector_bytes();
}

void raced_window_read_hints(struct raced_window *window)
{
    const char *orderings = info_get(window->win->hints, "accumulate_ordering");
    window->orderings = (strstr(orderings, "raw") ? READ_AFTER_WRITE : 0) |
                        (strstr(orderings, "war") ? WRITE_AFTER_READ : 0) |
                        (strstr(orderings, "waw") ? WRITE_AFTER_WRITE : 0);
    window->needs_same_op = info_value_is(window->win->hints, "accumulate_ops", "same_op");
}

struct raced_window *raced_window_create(struct win *win)
{
    struct raced_window *window =
        allocate_zeroed(1, sizeof *window + (size_t)win->size * sizeof *window->targets);
    window->win = win;
    window->size = win->size;
    window->own_gates = heap_allocate(&runtime.segment, gates_bytes());
    raced_window_read_hints(window);

    struct shared_parts own = {history_offset(), signals_offset(), window->own_gates};
    struct shared_parts *all = allocate((size_t)win->size * sizeof *all);
    comm_allgather(win->comm, &own, all, sizeof own);
    for (int rank = 0; rank < win->size; rank++)
        window->targets[rank] = (struct raced_target){
            .history = segment_at(&runtime.segment, all[rank].history),
            .signals = segment_at(&runtime.segment, all[rank].signals),
            .gates = segment_at(&runtime.segment, all[rank].gates),
        };
    free(all);
    map_insert(&raced_windows, &window->node, number_key(win->object.handle));
    return window;
}

void raced_window_destroy(struct raced_window *window)
{
    for (int rank = 0; rank < window->size; rank++)
        free(window->targets[rank].unfinished.items);
    map_remove(&raced_windows, &window->node);
    heap_free(&runtime.segment, window->own_gates, gates_bytes());
    free(window);
}
