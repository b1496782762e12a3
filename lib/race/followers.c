#include "lib/race/followers.h"

#include <stdlib.h>

static struct map by_request;
static struct list in_calls = LIST_INITIALIZER(in_calls);

static struct request *request_with(uint32_t handle)
{
    return (struct request *)object_find(OBJECT_REQUEST, handle);
}

void follow_call(struct follower *follower, const struct call *call)
{
    follower->call = call;
    list_append(&in_calls, &follower->link);
}

void follow_request(struct follower *follower, struct request *request)
{
    follower->request = object_handle(&request->object);
    map_insert(&by_request, &follower->node, number_key((uintptr_t)request));
}

struct follower *follower_of(const struct request *request)
{
    struct map_node *node = map_find(&by_request, number_key((uintptr_t)request));
    struct follower *follower = MAP_ITEM(node, struct follower, node);
    return follower && request_with(follower->request) == request ? follower : NULL;
}

static void see_passed(const struct call *call, uint32_t handle)
{
    const struct request *request = request_with(handle);
    struct follower *follower = request ? follower_of(request) : NULL;
    if (!follower || follower->call)
        return;
    if (call_is(call, "Start Startall")) {
        if (follower->started)
            follower->started(follower);
    } else if (request->active || call_is(call, "Request_free")) {
        follow_call(follower, call);
    }
}

void followers_enter(const struct call *call)
{
    if (!call_is(call, "Start Startall Wait* Test* Request_free Request_get* Parrived"))
        return;
    struct request_array requests = call_requests(call);
    for (int i = 0; i < requests.count; i++)
        see_passed(call, HANDLE_BITS(requests.handles[i]));
    if (call_is(call, "Request_get_status Parrived"))
        see_passed(call, HANDLE_BITS(call_number(call, "request")));
}

static void end_first_call(struct follower *follower, const struct call *call, bool succeeded)
{
    struct request_array made = call_requests(call);
    if (succeeded && made.count > 0) {
        follow_request(follower, request_with(HANDLE_BITS(made.handles[0])));
        return;
    }
    if (made.count == 0)
        follower->completed(follower);
    free(follower);
}

static void end_later_call(struct follower *follower, const struct call *call)
{
    const struct request *request = request_with(follower->request);
    bool is_gone = !request || call_is(call, "Request_free");
    bool is_over = is_gone || !request->active;
    bool is_seen_complete = is_over || (request->complete && call_is(call, "Request_get*"));
    if (is_seen_complete || call_is(call, "Parrived"))
        follower->completed(follower);
    if (is_gone || (is_over && !follower->is_persistent)) {
        map_remove(&by_request, &follower->node);
        free(follower);
    }
}

void followers_leave(const struct call *call, bool succeeded)
{
    for (struct list *link = in_calls.next, *next; link != &in_calls; link = next) {
        next = link->next;
        struct follower *follower = CONTAINER_OF(link, struct follower, link);
        if (follower->call != call)
            continue;
        list_remove(link);
        follower->call = NULL;
        if (follower->request)
            end_later_call(follower, call);
        else
            end_first_call(follower, call, succeeded);
    }
}
