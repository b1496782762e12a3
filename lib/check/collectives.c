#include "lib/check/collectives.h"

#include "lib/check/buffering.h"
#include "lib/check/exemption.h"
#include "lib/check/intent.h"
#include "lib/check/races.h"
#include "lib/inspect/finding.h"
#include "lib/p2p/progress.h"
#include "lib/p2p/receive.h"
#include "lib/p2p/send.h"
#include "lib/p2p/transfer.h"

#include <stdlib.h>

/* No other traffic on the set-up channel has a negative tag. */
enum { ROUND_TAG = -1000 };

struct round {
    struct task task;
    struct list link;
    struct comm *comm;
    const struct site *site;
    enum flow flow;
    int references;
    int unfinished; /* transfers */
    bool must_compare, is_over, only_sends;
    int64_t compared_at;
    shm_offset *intents; /* by member in the leader, and otherwise only this member's */
    struct transfer transfers[];
};

static struct list open_rounds = LIST_INITIALIZER(open_rounds);
static THREAD_LOCAL const struct comm *awaited_comm;
static THREAD_LOCAL bool order_is_free;

static struct peer *leader_of(const struct comm *comm)
{
    struct peer *local = comm->group->members[0];
    bool remote_leads = comm_is_inter(comm) && peer_identity(comm->peers[0]) < peer_identity(local);
    return remote_leads ? comm->peers[0] : local;
}

/* A job that joined ours may be running without --check. */
static bool all_members_check(const struct comm *comm)
{
    for (int i = 0; comm_spans_jobs(comm) && i < comm_member_count(comm); i++)
        if (!diagnosis_of(comm_member(comm, i)->segment)->checking)
            return false;
    return true;
}

static void transfer_done(struct request *request)
{
    struct round *round = request->owner;
    if (--round->unfinished == 0)
        task_schedule(&round->task);
}

/* `source` is the sender's place among the members, as the leader counts them. */
static void start_transfer(struct round *round, int slot, struct peer *receiver, int source,
                           void *word)
{
    struct transfer *transfer = &round->transfers[slot];
    struct envelope envelope = envelope_on(round->comm, CHANNEL_SETUP, source, ROUND_TAG);
    struct buffer buffer = buffer_of_bytes(word, sizeof(int64_t));
    request_init_internal(&transfer->request, transfer_done, round);
    if (receiver) {
        send_prepare(transfer, receiver, envelope, buffer, false);
        send_start(transfer);
    } else {
        receive_prepare(transfer, envelope, buffer);
        receive_start(transfer);
    }
}

void round_release(struct round *round)
{
    if (--round->references > 0)
        return;
    free(round->intents);
    free(round);
}

static void compare_and_answer(struct round *round)
{
    int count = comm_member_count(round->comm);
    intents_compare(round->comm, round->flow, round->intents);
    for (int i = 0; i < count; i++)
        intent_free(comm_member(round->comm, i)->segment, round->intents[i]);
    round->must_compare = false;
    round->compared_at = clock_nanoseconds();
    round->unfinished = count - 1;
    for (int i = 1; i < count; i++)
        start_transfer(round, i, comm_member(round->comm, i), 0, &round->compared_at);
    if (count == 1)
        task_schedule(&round->task);
}

static bool advance(struct task *task)
{
    struct round *round = CONTAINER_OF(task, struct round, task);
    if (round->must_compare) {
        compare_and_answer(round);
        return true;
    }
    races_learn(round->compared_at);
    round->is_over = true;
    list_remove(&round->link);
    object_release(&round->comm->object);
    round_release(round);
    return true;
}

static void start_transfers(struct round *round)
{
    const struct comm *comm = round->comm;
    struct peer *leader = leader_of(comm);
    if (leader != peer_self()) {
        int place = comm->rank + (leader == comm->group->members[0] ? 0 : comm->peer_count);
        round->unfinished = 2;
        start_transfer(round, 0, leader, place, round->intents);
        start_transfer(round, 1, NULL, 0, &round->compared_at);
        return;
    }
    round->must_compare = true;
    round->unfinished = comm_member_count(comm) - 1;
    for (int i = 1; i < comm_member_count(comm); i++)
        start_transfer(round, i, NULL, i, &round->intents[i]);
    if (comm_member_count(comm) == 1)
        task_schedule(&round->task);
}

/* NULL if the call is not to be checked. */
static struct round *start_round(const struct visit *visit)
{
    const struct collective_form *form = collective_form_of(visit->call);
    struct comm *comm = form ? call_comm(visit->call) : NULL;
    shm_offset intent = comm && all_members_check(comm) ? intent_create(visit, form) : 0;
    if (!intent)
        return NULL;
    size_t slots = leader_of(comm) == peer_self() ? (size_t)comm_member_count(comm) : 2;
    struct round *round = allocate_zeroed(1, sizeof *round + slots * sizeof(struct transfer));
    round->task.run = advance;
    round->comm = comm;
    round->site = visit->site;
    round->flow = form->flow;
    bool is_root = call_number(visit->call, "root") == comm->rank;
    round->only_sends =
        !comm_is_inter(comm) && form->flow == (is_root ? FLOW_FROM_ROOT : FLOW_TO_ROOT);
    round->references = 2;
    round->intents = allocate(slots * sizeof *round->intents);
    round->intents[0] = intent;
    object_retain(&comm->object);
    list_append(&open_rounds, &round->link);
    start_transfers(round);
    return round;
}

static bool may_leave(void *subject)
{
    const struct round *round = subject;
    return round->is_over || (round->only_sends && round->site->may_buffer) ||
           IS_TAKEN_OVER(collective_leaving_early);
}

void round_wait(struct round *round)
{
    if (may_leave(round))
        return;
    progress_until(may_leave, round, (struct wait_options){0});
    if (!round->is_over && round->site->may_buffer)
        buffering_report(round->site);
}

static void run_round(const struct visit *visit)
{
    struct round *round = start_round(visit);
    if (round) {
        awaited_comm = round->comm;
        round_wait(round);
        awaited_comm = NULL;
        round_release(round);
    }
}

const struct comm *collectives_awaited_comm(void)
{
    return awaited_comm;
}

void collectives_enter(struct visit *visit)
{
    const struct call *call = visit->call;
    if (collective_form_of(call) && !call_has(call, "request") && !call_is(call, "Finalize"))
        run_round(visit);
}

void collectives_exempt_from_order(bool is_exempt)
{
    order_is_free = is_exempt;
}

void collectives_leave(struct visit *visit)
{
    if (collective_form_of(visit->call) && call_has(visit->call, "request") && !order_is_free)
        visit->round = start_round(visit);
}

/* This comes after the callbacks of MPI_Finalize, which may still call collectives. */
static void check_finalize(void)
{
    run_round(&(struct visit){.call = current_call, .site = site_of(current_call)});
}

/* Every rank of the world has sent all of its intents by now, and leaders have them all. */
static void check_no_round_is_left(void)
{
    LIST_FOR_EACH (link, &open_rounds) {
        const struct round *round = CONTAINER_OF(link, struct round, link);
        if (round->must_compare && !round->comm->session && !comm_spans_jobs(round->comm))
            finding_report("collective-mismatch", round->site,
                           "not every member of the communicator made this call\n"
                           "  Every member must make the same collective calls.");
    }
}

void collectives_start(void)
{
    OBSERVE(world_ending, check_finalize);
    OBSERVE(world_ended, check_no_round_is_left);
}
