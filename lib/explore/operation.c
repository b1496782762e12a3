#include "lib/explore/operation.h"

#include "lib/explore/log.h"
#include "lib/steer/steer.h"

#include <stdlib.h>

struct interest {
    struct interest *next;
    struct prospect *prospect;
};

THREAD_LOCAL struct stay *current_stay;

/* By the handles of their requests. */
static struct map operations;

static struct operation *create(void)
{
    struct operation *operation = allocate_zeroed(1, sizeof *operation + causes_bytes());
    operation->references = 1;
    operation->since = exploration->tick;
    return operation;
}

void operation_release(struct operation *operation)
{
    if (--operation->references > 0)
        return;
    postmark_release(operation->sent);
    postmark_release(operation->received);
    free(operation);
}

static struct operation *find(MPI_Request handle)
{
    return MAP_ITEM(map_find(&operations, number_key(HANDLE_BITS(handle))), struct operation, node);
}

static struct operation *file(struct operation *operation, MPI_Request handle)
{
    map_insert(&operations, &operation->node, number_key(HANDLE_BITS(handle)));
    return operation;
}

struct operation *operation_of(MPI_Request handle)
{
    struct operation *operation = find(handle);
    return operation ? operation : file(create(), handle);
}

struct operation *operation_starting(struct transfer *original)
{
    struct operation *operation;
    if (original && !original->request.notify && call_is(current_stay->call, "Start Startall"))
        operation = operation_of(request_to_handle(&original->request));
    else if (current_stay->operation)
        operation = current_stay->operation;
    else
        operation = current_stay->operation = create();
    operation->site = site_of(current_stay->call);
    operation->is_deniable = true;
    return operation;
}

void operation_add_prospect(struct operation *operation, struct prospect *prospect)
{
    struct interest *interest = allocate(sizeof *interest);
    *interest = (struct interest){operation->interests, prospect};
    operation->interests = interest;
    prospect->unfinished_count++;
}

static void settle_prospects(struct operation *operation)
{
    while (operation->interests) {
        struct interest *interest = operation->interests;
        struct prospect *prospect = interest->prospect;
        operation->interests = interest->next;
        free(interest);
        prospect->is_lost |= causes_include(operation->causes, prospect->number);
        if (--prospect->unfinished_count > 0)
            continue;
        if (!prospect->is_lost)
            log_option(prospect->step, prospect->option);
        free(prospect);
    }
}

static void conclude(struct operation *operation, bool is_seen)
{
    meeting_leave(&operation->attendance, operation->causes);
    if (operation->sent && is_seen) {
        causes_join(operation->causes, postmark_receipt(operation->sent));
        operation->sent->completion = causes_count_choice();
    }
    settle_prospects(operation);
    if (is_seen)
        causes_join(own_causes, operation->causes);
    if (is_seen && operation->match)
        senders_note_seen(operation->match);
    operation_release(operation);
}

static struct request_array copy_requests(const struct call *call)
{
    MPI_Request by_value = (MPI_Request)(intptr_t)call_number(call, "request");
    struct request_array passed = call_is(call, "Request_get_status")
                                      ? (struct request_array){&by_value, 1}
                                      : call_requests(call);
    return request_array_copy(passed);
}

void stay_begin(const struct call *call)
{
    struct stay *stay = allocate(sizeof *stay);
    *stay = (struct stay){.outer = current_stay, .call = call};
    if (call_is(call, "Wait* Test Testall Testany Testsome Request_free Request_get_status*"))
        stay->requests = copy_requests(call);
    current_stay = stay;
}

static void conclude_requests(const struct stay *stay)
{
    for (int i = 0; i < stay->requests.count; i++) {
        struct operation *operation = find(stay->requests.handles[i]);
        if (!operation || steer_active_request(stay->requests.handles[i]))
            continue;
        map_remove(&operations, &operation->node);
        conclude(operation, !call_is(stay->call, "Request_free"));
    }
}

void stay_end(bool has_succeeded)
{
    struct stay *stay = current_stay;
    current_stay = stay->outer;
    conclude_requests(stay);
    bool makes_request = has_succeeded && stay->operation && !call_is(stay->call, "Start*") &&
                         call_has(stay->call, "request");
    if (makes_request)
        file(stay->operation, *call_requests(stay->call).handles);
    else if (stay->operation)
        conclude(stay->operation, true);
    free(stay->requests.handles);
    free(stay);
}
