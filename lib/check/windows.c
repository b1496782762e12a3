#include "lib/check/windows.h"

#include "lib/check/amount.h"
#include "lib/check/conflicts.h"
#include "lib/collective/internal.h"
#include "lib/datatype/datatype.h"
#include "lib/datatype/op.h"
#include "lib/inspect/finding.h"
#include "shm/base/map.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ALL_TARGETS = -1 };

struct checked_window {
    struct map_node node;
    uint32_t fence_count;
    shm_offset own_list;
    struct rank_set visited; /* the targets whose lists may hold accesses of ours */
    shm_offset lists[];
};

static struct map windows; /* by handle */

static struct checked_window *find_window(uint32_t handle)
{
    return MAP_ITEM(map_find(&windows, number_key(handle)), struct checked_window, node);
}

static struct access_list *list_of(const struct checked_window *window, int target)
{
    return segment_at(&runtime.segment, window->lists[target]);
}

static void check_memory_exists(const struct visit *visit)
{
    uintptr_t base = (uintptr_t)call_number(visit->call, "base");
    int64_t size = call_number(visit->call, "size");
    uintptr_t in_page = base % (uintptr_t)getpagesize();
    if (base && size > 0 && msync((void *)(base - in_page), in_page + (size_t)size, MS_ASYNC) != 0)
        finding_report("bad-window", visit->site,
                       "the window's memory does not exist\n"
                       "  Not all of the %" PRId64 " bytes at base, %#" PRIxPTR ", are mapped.\n"
                       "  Allocate them first, or use MPI_Win_allocate.",
                       size, base);
}

static void add_window(const struct visit *visit)
{
    struct win *win = win_from_handle(*(MPI_Win *)call_pointer(visit->call, "win"));
    if (comm_spans_jobs(win->comm))
        return;
    struct checked_window *window =
        allocate_zeroed(1, sizeof *window + (size_t)win->size * sizeof *window->lists);
    window->own_list = heap_allocate(&runtime.segment, sizeof(struct access_list));
    map_insert(&windows, &window->node, number_key(win->object.handle));
    comm_allgather(win->comm, &window->own_list, window->lists, sizeof window->own_list);
}

static void remove_window(const struct visit *visit)
{
    struct checked_window *window = find_window(visit->freed_window);
    if (!window)
        return;
    heap_free(&runtime.segment, window->own_list, sizeof(struct access_list));
    map_remove(&windows, &window->node);
    free(window);
}

static struct buffer buffer_argument(const struct call *call, const char *count,
                                     const char *datatype)
{
    if (!call_has(call, count))
        return buffer_of(NULL, 1, call_datatype(call, "datatype"));
    return buffer_of(NULL, call_number(call, count), call_datatype(call, datatype));
}

static void check_signatures(const struct visit *visit, const char *side, struct buffer local,
                             struct buffer target)
{
    int64_t bytes = min64(buffer_bytes(local), buffer_bytes(target));
    if (amounts_match(amount_of(local.type, bytes), amount_of(target.type, bytes)))
        return;
    finding_report(
        "type-mismatch", visit->site,
        "type signatures differ\n  The %s has %s, and the target %s.\n"
        "  Use the same basic types, in the same order, on both sides.",
        side, amount_words(amount_of(local.type, buffer_bytes(local)), &runtime.segment).text,
        amount_words(amount_of(target.type, buffer_bytes(target)), &runtime.segment).text);
}

/* The target's bytes that the call touches, as displacements in its window. */
static struct buffer target_layout(const struct visit *visit, const struct win *win, int target,
                                   bool reads_origin)
{
    const struct call *call = visit->call;
    struct buffer layout = buffer_argument(call, "target_count", "target_datatype");
    int64_t displacement = call_number(call, "target_disp") * win->targets[target].disp_unit;
    layout.base = (void *)(intptr_t)displacement;
    if (call_has(call, "result_addr"))
        check_signatures(visit, "result", buffer_argument(call, "result_count", "result_datatype"),
                         layout);
    if (!reads_origin && call_has(call, "result_addr"))
        return layout;
    struct buffer origin = buffer_argument(call, "origin_count", "origin_datatype");
    check_signatures(visit, "origin", origin, layout);
    if (reads_origin && layout.type->size > 0)
        layout.count = min64(layout.count, buffer_bytes(origin) / layout.type->size);
    return layout;
}

static struct listed_access access_of(const struct visit *visit, const struct win *win,
                                      const struct checked_window *window)
{
    const struct call *call = visit->call;
    const struct op *op = call_object(call, OBJECT_OP);
    bool is_get = call_is(call, "Get Rget");
    bool is_put = call_is(call, "Put Rput");
    bool is_no_op = op && op->kind == REDUCE_NO_OP;
    return (struct listed_access){
        .identity = call_hash(call, call_find(call, "win")) + (uint64_t)win->rank,
        .site = visit->site->self,
        .fence_count = window->fence_count,
        .origin = (int16_t)win->rank,
        .kind = is_get   ? ACCESS_READ
                : is_put ? ACCESS_WRITE
                         : ACCESS_ATOMIC,
        .op = op && !is_no_op ? (uint8_t)(op->kind + 1) : 0,
        .changes = !is_get && !is_no_op,
        .fetches = is_get || call_has(call, "result_addr"),
        .is_passive = win->epoch == EPOCH_LOCKS || win->epoch == EPOCH_LOCK_ALL,
    };
}

static void check_operation(struct checked_window *window, struct win *win,
                            const struct visit *visit)
{
    int target = (int)call_number(visit->call, "target_rank");
    if (target == MPI_PROC_NULL)
        return;
    struct listed_access access = access_of(visit, win, window);
    struct buffer layout = target_layout(visit, win, target, access.changes);
    if (layout.type->basic)
        access.basic_type = layout.type->basic->signature.hash;
    bool has_request = call_has(visit->call, "request");
    conflicts_check(list_of(window, target), win, target, access, layout,
                    has_request && access.fetches);
    rank_set_add(&window->visited, target);
}

/* This comes before the call, which may let another origin in. */
void windows_enter(struct visit *visit)
{
    const struct call *call = visit->call;
    const MPI_Win *freed = call_is(call, "Win_free") ? call_pointer(call, "win") : NULL;
    const struct win *freed_win = freed ? win_from_handle(*freed) : NULL;
    if (freed_win)
        visit->freed_window = freed_win->object.handle;
    if (!call_is(call, "Win_flush* Win_unlock*"))
        return;
    const struct win *win = call_object(call, OBJECT_WIN);
    struct checked_window *window = win ? find_window(win->object.handle) : NULL;
    int target = call_has(call, "rank") ? (int)call_number(call, "rank") : ALL_TARGETS;
    if (!window || (call_has(call, "rank") && !win_has_rank(win, target)))
        return;
    enum forgetting which = call_is(call, "Win_flush_local*") ? FORGET_OWN_FETCHES : FORGET_OWN;
    for (int rank = 0; rank < win->size; rank++)
        if ((target == ALL_TARGETS || target == rank) && rank_set_has(&window->visited, rank))
            conflicts_forget(list_of(window, rank), win->rank, which);
}

void windows_leave(const struct visit *visit)
{
    const struct call *call = visit->call;
    if (!call_has(call, "win"))
        return;
    if (call_is(call, "Win_create Win_attach"))
        check_memory_exists(visit);
    if (call_is(call, "Win_create Win_create_dynamic Win_allocate*"))
        add_window(visit);
    else if (call_is(call, "Win_free"))
        remove_window(visit);

    struct win *win = call_object(call, OBJECT_WIN);
    struct checked_window *window = win ? find_window(win->object.handle) : NULL;
    if (!window)
        return;
    if (call_has(call, "target_rank"))
        check_operation(window, win, visit);
    else if (call_is(call, "Win_fence"))
        window->fence_count++;
    else if (call_is(call, "Win_wait Win_test") && !win->is_exposed)
        conflicts_forget(list_of(window, win->rank), win->rank, FORGET_EXPOSURE);
}
