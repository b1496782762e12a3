#include "lib/check/handles.h"

#include "lib/check/claims.h"
#include "lib/check/collectives.h"
#include "lib/check/messages.h"
#include "lib/check/partitions.h"
#include "lib/check/rma_buffers.h"
#include "lib/inspect/finding.h"
#include "lib/object/observer.h"
#include "lib/p2p/request.h"

#include <stdlib.h>
#include <string.h>

struct origin {
    uint32_t handle; /* 0 in an unused entry */
    enum object_kind kind;
    const struct site *site;
    struct claims claims;                /* of a request, or of a file's split collective */
    struct partition_claims *partitions; /* or NULL */
    struct round *round;                 /* or NULL */
};

/* Indexed like the table of handles. */
static struct origin *origins;
static uint32_t origin_count;
static bool uses_sessions;

static struct origin *origin_of(uint32_t handle)
{
    uint32_t index = handle_index(handle);
    return index < origin_count && origins[index].handle == handle && handle ? &origins[index]
                                                                             : NULL;
}

static void forget(struct origin *origin)
{
    claims_free(&origin->claims);
    if (origin->partitions)
        partitions_free(origin->partitions);
    if (origin->round)
        round_release(origin->round);
    *origin = (struct origin){0};
}

static struct origin *remember(const struct object *object, const struct visit *visit)
{
    if (origin_count < handle_table.capacity) {
        origins = reallocate(origins, handle_table.capacity * sizeof *origins);
        memset(origins + origin_count, 0, (handle_table.capacity - origin_count) * sizeof *origins);
        origin_count = handle_table.capacity;
    }
    struct origin *origin = &origins[handle_index(object->handle)];
    forget(origin);
    *origin = (struct origin){object->handle, object->kind, .site = visit->site};
    return origin;
}

static void remember_request(const struct request *request, const struct visit *visit)
{
    struct origin *origin = remember(&request->object, visit);
    origin->round = visit->round;
    /* An RMA operation's buffers stay with its window, whose calls can complete it too. */
    if (call_has(visit->call, "win"))
        return;
    if (call_has(visit->call, "partitions"))
        origin->partitions = partitions_create(visit);
    else
        origin->claims = claims_of_call(visit);
    if (request->active)
        claims_hold(&origin->claims, false);
}

static void remember_new_handles(const struct visit *visit)
{
    const struct call *call = visit->call;
    for (int i = 0; i < call->procedure->parameter_count; i++) {
        const struct parameter *parameter = &call->procedure->parameters[i];
        enum object_kind kind = parameter->is_indirect ? parameter->object_kind : 0;
        if (!kind || strstr(parameter->name, "types") || strstr(parameter->name, "array_of"))
            continue;
        struct object *object = object_find(kind, handle_at((const void *)call->arguments[i]));
        if (!object || object->predefined ||
            call_is(call, "Comm_get_parent Type_create_f90* Type_match_size Type_commit Cancel"))
            continue;
        uses_sessions |= kind == OBJECT_SESSION;
        if (kind == OBJECT_REQUEST)
            remember_request((struct request *)object, visit);
        else
            remember(object, visit);
    }
}

static void start_requests(const struct visit *visit)
{
    struct request_array requests = call_requests(visit->call);
    for (int i = 0; i < requests.count; i++) {
        struct origin *origin = origin_of(HANDLE_BITS(requests.handles[i]));
        if (origin)
            claims_hold(&origin->claims, false);
        if (origin && origin->partitions)
            partitions_start(origin->partitions);
    }
}

static void settle_request(uint32_t handle, const struct visit *visit)
{
    struct origin *origin = origin_of(handle);
    const struct request *request = (struct request *)object_find(OBJECT_REQUEST, handle);
    if (!origin || origin->kind != OBJECT_REQUEST)
        return;
    bool is_freed = call_is(visit->call, "Request_free");
    bool is_seen_complete =
        !request || !request->active || (request->complete && call_is(visit->call, "Request_get*"));
    if (is_seen_complete && !is_freed) {
        claims_release(&origin->claims, visit->site);
        if (origin->partitions)
            partitions_complete(origin->partitions, visit->site);
        rma_buffers_release_request(handle, visit->site);
    }
    if (!request || is_freed)
        forget(origin);
}

static struct partition_claims *partitions_of(const struct call *call)
{
    const struct origin *origin = origin_of(HANDLE_BITS(call_number(call, "request")));
    return origin ? origin->partitions : NULL;
}

#define SPLIT_COLLECTIVES                                                                          \
    "File_read_all_* File_read_at_all_* File_read_ordered_* "                                      \
    "File_write_all_* File_write_at_all_* File_write_ordered_*"

/* An end has no count, and so claims nothing. */
static void follow_split_collective(const struct visit *visit)
{
    struct origin *origin = origin_of(HANDLE_BITS(call_number(visit->call, "fh")));
    if (!origin)
        return;
    claims_release(&origin->claims, visit->site);
    claims_free(&origin->claims);
    origin->claims = claims_of_call(visit);
    claims_hold(&origin->claims, false);
}

/* The standard lets a nonblocking collective's completion wait until all members have started. */
void handles_enter(const struct visit *visit)
{
    for (int i = 0; i < visit->requests.count; i++) {
        struct origin *origin = origin_of(HANDLE_BITS(visit->requests.handles[i]));
        if (origin && origin->round && call_is(visit->call, "Wait Waitall"))
            round_wait(origin->round);
    }
    if (call_is(visit->call, "Pready Pready_list Pready_range") && partitions_of(visit->call))
        partitions_note_ready(partitions_of(visit->call), visit);
}

void handles_leave(const struct visit *visit, bool succeeded)
{
    const struct call *call = visit->call;
    for (int i = 0; i < visit->requests.count; i++)
        settle_request(HANDLE_BITS(visit->requests.handles[i]), visit);
    if (!succeeded || visit->requests.count > 0)
        return;
    if (call_is(call, "Request_get_status")) {
        settle_request(HANDLE_BITS(call_number(call, "request")), visit);
    } else if (call_is(call, "Start Startall")) {
        start_requests(visit);
    } else if (call_is(call, "Parrived") && partitions_of(call)) {
        partitions_note_arrival(partitions_of(call), visit);
    } else if (call_is(call, SPLIT_COLLECTIVES)) {
        follow_split_collective(visit);
    } else {
        remember_new_handles(visit);
        if (!call_has(call, "request") && !call_has(call, "win"))
            claims_check_blocking(visit);
    }
}

static void check_completed(const struct origin *origin, const struct object *object)
{
    if (origin->kind == OBJECT_REQUEST && ((const struct request *)object)->active)
        finding_report("unfinished-request", origin->site,
                       "the request was never completed\n"
                       "  Call MPI_Wait on it before %s, and do not overwrite its handle.",
                       current_call->procedure->name);
    if (origin->kind == OBJECT_MESSAGE)
        finding_report("unreceived-message", origin->site,
                       "the matched message was never received\n"
                       "  Pass it to MPI_Mrecv.");
}

static void warn_of_leak(const struct origin *origin, const struct object *object)
{
    /* Info objects and error handlers may outlive MPI, and so are left out. */
    static const char *const free_calls[OBJECT_KIND_COUNT] = {
        [OBJECT_COMM] = "MPI_Comm_free",       [OBJECT_GROUP] = "MPI_Group_free",
        [OBJECT_DATATYPE] = "MPI_Type_free",   [OBJECT_OP] = "MPI_Op_free",
        [OBJECT_REQUEST] = "MPI_Request_free", [OBJECT_WIN] = "MPI_Win_free",
        [OBJECT_FILE] = "MPI_File_close",
    };
    const char *free_call = free_calls[object->kind];
    if (free_call)
        finding_report("leak", origin->site,
                       "leaked handle: what this call made is never freed\n"
                       "  Call %s on it.",
                       free_call);
}

static void for_each_live(void (*look)(const struct origin *origin, const struct object *object))
{
    for (const struct origin *origin = origins; origin < origins + origin_count; origin++) {
        const struct object *object =
            origin->handle ? object_find(origin->kind, origin->handle) : NULL;
        if (object)
            look(origin, object);
    }
}

/* With sessions, MPI_Finalize need not be the end, and only the last finalisation is. */
static void check_requests(void)
{
    if (!uses_sessions)
        for_each_live(check_completed);
}

static void check_messages(void)
{
    if (!uses_sessions)
        messages_check_none_left();
}

static void check_leftovers(void)
{
    for_each_live(check_completed);
    for_each_live(warn_of_leak);
}

void handles_start(void)
{
    OBSERVE(world_ending, check_requests);
    OBSERVE(world_ended, check_messages);
    OBSERVE(library_stopping, check_leftovers);
}
