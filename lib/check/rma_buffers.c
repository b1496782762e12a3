#include "lib/check/rma_buffers.h"

#include "lib/check/claims.h"
#include "lib/rma/window.h"
#include "shm/base/map.h"

#include <stdlib.h>

/* An epoch may last for ever with no flush. Operations past this many for one target go unchecked.
 */
enum { MAX_OPEN_OPERATIONS = 16 * 1024 };

/* An operation whose local buffers are still in use. */
struct open_operation {
    struct map_node by_request; /* its key is 0 if there is no request */
    struct list link;
    struct open_target *target;
    uint64_t identity;
    struct claims claims;
};

/* One rank of one window, while it has open operations. */
struct open_target {
    struct map_node node;
    struct list operations;
    int operation_count;
};

static struct map targets, requests;

static struct map_key target_key(uint32_t window, uint32_t rank)
{
    return number_key((uint64_t)window << 32 | rank);
}

static struct open_operation *newest_operation(const struct open_target *target)
{
    return CONTAINER_OF(target->operations.previous, struct open_operation, link);
}

static void close_operation(struct open_operation *operation, const struct site *completer)
{
    struct open_target *target = operation->target;
    claims_release(&operation->claims, completer);
    claims_free(&operation->claims);
    if (operation->by_request.key.number)
        map_remove(&requests, &operation->by_request);
    list_remove(&operation->link);
    free(operation);
    if (--target->operation_count == 0) {
        map_remove(&targets, &target->node);
        free(target);
    }
}

static void close_targets(struct map_key first, struct map_key last, const struct site *completer)
{
    for (struct map_node *node;
         (node = map_floor(&targets, last)) && !key_is_before(node->key, first);)
        close_operation(newest_operation(MAP_ITEM(node, struct open_target, node)), completer);
}

void rma_buffers_release_request(uint32_t request, const struct site *completer)
{
    struct map_node *node = map_find(&requests, number_key(request));
    if (node)
        close_operation(MAP_ITEM(node, struct open_operation, by_request), completer);
}

void rma_buffers_enter(const struct visit *visit)
{
    const struct call *call = visit->call;
    if (!call_is(call, "Win_flush* Win_unlock* Win_fence Win_complete Win_free"))
        return;
    const void *freed = call_is(call, "Win_free") ? call_pointer(call, "win") : NULL;
    uint32_t window = freed ? handle_at(freed) : HANDLE_BITS(call_number(call, "win"));
    uint32_t first = (uint32_t)call_number(call, "rank");
    uint32_t last = call_has(call, "rank") ? first : UINT32_MAX;
    close_targets(target_key(window, first), target_key(window, last), visit->site);
}

static struct open_operation *add_operation(struct open_target *target, struct map_key key)
{
    if (!target) {
        target = allocate_zeroed(1, sizeof *target);
        list_init(&target->operations);
        map_insert(&targets, &target->node, key);
    }
    struct open_operation *operation = allocate_zeroed(1, sizeof *operation);
    operation->target = target;
    target->operation_count++;
    list_append(&target->operations, &operation->link);
    return operation;
}

void rma_buffers_leave(const struct visit *visit)
{
    const struct call *call = visit->call;
    if (!call_has(call, "target_rank") || call_number(call, "target_rank") == MPI_PROC_NULL)
        return;
    struct win *win = call_object(call, OBJECT_WIN);
    const void *request = call_pointer(call, "request");
    /* With the results in place, any later change to them is the program's. */
    if (!request && (call_is(call, "Get") || call_has(call, "result_addr")))
        win_complete_operations(win, LOCALLY);

    struct map_key key = target_key(win->object.handle, (uint32_t)call_number(call, "target_rank"));
    struct open_target *target = MAP_ITEM(map_find(&targets, key), struct open_target, node);
    uint64_t identity = call_hash(call, call_find(call, "win")) + (uintptr_t)visit->site;
    /* Benchmarks repeat a call in a loop, which moves the same bytes to the same place. */
    if (target && (newest_operation(target)->identity == identity ||
                   target->operation_count == MAX_OPEN_OPERATIONS))
        return;
    struct open_operation *operation = add_operation(target, key);
    operation->identity = identity;
    operation->claims = claims_of_call(visit);
    claims_hold(&operation->claims, !request);
    if (request)
        map_insert(&requests, &operation->by_request, number_key(handle_at(request)));
}
