#include "lib/explore/requests.h"

#include "lib/explore/choice.h"
#include "lib/explore/withholding.h"
#include "lib/inspect/describe.h"
#include "lib/steer/steer.h"

#include <stdlib.h>

/* A call that returns some requests picks them one by one, in the order of their indices. */
struct selection {
    struct choice choice;
    struct request_array requests;
    int first; /* that may still be picked */
    bool picks_some;
};

static const struct selection *selection_of(const struct choice *choice)
{
    return CONTAINER_OF(choice, struct selection, choice);
}

static bool is_active(const struct selection *selection, int index)
{
    return index >= selection->first && index < selection->requests.count &&
           steer_active_request(selection->requests.handles[index]);
}

static bool is_ready(const struct selection *selection, int index)
{
    return is_active(selection, index) &&
           withholding_request_is_ready(selection->requests.handles[index]);
}

static bool is_pending(const struct selection *selection, int index)
{
    return is_active(selection, index) && !is_ready(selection, index);
}

static int count_where(const struct selection *selection,
                       bool (*holds)(const struct selection *selection, int index))
{
    int count = 0;
    for (int i = selection->first; i < selection->requests.count; i++)
        count += holds(selection, i);
    return count;
}

static struct operation *operation_at(const struct selection *selection, int index)
{
    return operation_of(selection->requests.handles[index]);
}

/* The oldest request comes first, so that none starves. */
static void list_ready(const struct choice *choice)
{
    const struct selection *selection = selection_of(choice);
    for (int i = selection->first; i < selection->requests.count; i++)
        if (is_ready(selection, i))
            option_add(i, 1 + (selection->picks_some ? 0 : operation_at(selection, i)->since));
    if (selection->first > 0)
        option_add(OPTION_NOTHING, UINT64_MAX);
}

static bool can_release_one(const struct choice *choice, int index)
{
    const struct selection *selection = selection_of(choice);
    return is_active(selection, index) &&
           withholding_can_release_request(selection->requests.handles[index]);
}

static int source_of(const struct choice *choice, int index)
{
    const struct selection *selection = selection_of(choice);
    const struct proxy *receive =
        is_active(selection, index) ? operation_at(selection, index)->receive : NULL;
    struct envelope pattern = receive ? receive->transfer.node.key : (struct envelope){0};
    const struct comm *comm = receive ? comm_with_context(pattern.context) : NULL;
    bool is_known = comm && pattern.source >= 0 && !peer_is_foreign(comm->peers[pattern.source]);
    return is_known ? comm->peers[pattern.source]->rank : -1;
}

static struct prospect *prospect_for(const struct choice *choice, int option, cause_count number)
{
    struct prospect *prospect = allocate(sizeof *prospect);
    *prospect = (struct prospect){.step = choice->step, .option = option, .number = number};
    return prospect;
}

static void show(const struct selection *selection, int index)
{
    withholding_release_request(selection->requests.handles[index]);
    operation_at(selection, index)->is_deniable = false;
}

static void pick_one(struct choice *choice, int index, struct entry *entry)
{
    const struct selection *selection = selection_of(choice);
    if (index != OPTION_NOTHING) {
        show(selection, index);
        const struct site *origin = operation_at(selection, index)->site;
        entry->origin = origin ? origin->self : 0;
    } else if (selection->first > 0) {
        entry->kind = ENTRY_NO_MORE;
    }
    cause_count number = causes_count_choice();
    for (int i = selection->first; choice->step != NO_STEP && i < selection->requests.count; i++)
        if (is_pending(selection, i))
            operation_add_prospect(operation_at(selection, i), prospect_for(choice, i, number));
}

static void list_all(const struct choice *choice)
{
    if (count_where(selection_of(choice), is_pending) == 0)
        option_add(OPTION_NOW, 1);
}

static bool can_release_all(const struct choice *choice, int option)
{
    const struct selection *selection = selection_of(choice);
    for (int i = 0; i < selection->requests.count; i++)
        if (is_pending(selection, i) && !can_release_one(choice, i))
            return false;
    return option == OPTION_NOW;
}

static int source_of_any(const struct choice *choice, int option)
{
    int source = -1;
    for (int i = option; source < 0 && i < selection_of(choice)->requests.count; i++)
        source = source_of(choice, i);
    return source;
}

static void pick_all(struct choice *choice, int option, struct entry *entry)
{
    (void)entry;
    const struct selection *selection = selection_of(choice);
    cause_count number = causes_count_choice();
    struct prospect *prospect = NULL;
    for (int i = 0; i < selection->requests.count; i++) {
        if (option == OPTION_NOW && is_active(selection, i)) {
            show(selection, i);
        } else if (is_pending(selection, i) && choice->step != NO_STEP) {
            prospect = prospect ? prospect : prospect_for(choice, OPTION_NOW, number);
            operation_add_prospect(operation_at(selection, i), prospect);
        }
    }
}

static const struct choice_class one_class = {ENTRY_REQUEST, list_ready, can_release_one, source_of,
                                              pick_one};
static const struct choice_class all_class = {ENTRY_ALL, list_all, can_release_all, source_of_any,
                                              pick_all};

static bool is_deniable(const struct selection *selection, int index)
{
    const struct operation *operation =
        is_active(selection, index) ? operation_at(selection, index) : NULL;
    return operation && operation->is_deniable && !postmark_is_known_to_match(operation->received);
}

static bool is_certain(const struct selection *selection, int index)
{
    return is_ready(selection, index) && !is_deniable(selection, index);
}

/* Requests of other kinds, such as those on files, are reported when they are complete. */
static void prepare_poll(struct selection *selection, const struct call *call)
{
    uint64_t subject = 0;
    for (int i = 0; i < selection->requests.count; i++)
        subject = mix64(subject + HANDLE_BITS(selection->requests.handles[i]));
    bool only_yields = count_where(selection, is_deniable) == 0;
    selection->choice.poll = poll_of(site_of(call), subject, only_yields);
    selection->choice.is_certain =
        selection->choice.class == &one_class && count_where(selection, is_certain) > 0;
}

static void pick_until_done(struct selection *selection, bool *is_shown)
{
    int index;
    while (count_where(selection, is_active) > 0 &&
           (index = choice_await(&selection->choice)) != OPTION_NOTHING) {
        is_shown[index] = true;
        selection->first = selection->picks_some ? index + 1 : selection->requests.count;
        selection->choice.poll = NULL;
    }
}

static bool has_only_sound_handles(struct request_array requests)
{
    for (int i = 0; i < requests.count; i++)
        if (!request_from_handle(requests.handles[i]) && requests.handles[i] != MPI_REQUEST_NULL)
            return false;
    return true;
}

void requests_enter(const struct call *call)
{
    bool takes_all = call_is(call, "Test Testall Request_get_status Request_get_status_all");
    struct selection selection = {
        .choice.class = takes_all ? &all_class : &one_class,
        .requests = current_stay->requests,
        .picks_some = call_is(call, "Waitsome Testsome Request_get_status_some"),
    };
    if (!has_only_sound_handles(selection.requests) || count_where(&selection, is_active) == 0)
        return;
    if (!call_is(call, "Wait*"))
        prepare_poll(&selection, call);
    bool *is_shown = allocate_zeroed((size_t)selection.requests.count, sizeof *is_shown);
    if (!takes_all)
        pick_until_done(&selection, is_shown);
    if (!takes_all || choice_await(&selection.choice) == OPTION_NOTHING) {
        steer_show_requests(call, is_shown);
        current_stay->denies_flag = call_is(call, "Request_get_status");
    }
    free(is_shown);
}

/* That call takes its request by value, so there is no hiding it. */
void requests_leave(const struct call *call)
{
    if (current_stay->denies_flag)
        *(int *)call_pointer(call, "flag") = false;
}
