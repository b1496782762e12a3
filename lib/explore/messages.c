#include "lib/explore/messages.h"

#include "lib/explore/choice.h"
#include "lib/explore/operation.h"
#include "lib/inspect/describe.h"
#include "lib/p2p/receive.h"
#include "lib/steer/steer.h"

#include <stdlib.h>

struct matching {
    struct choice choice;
    struct envelope pattern;
    struct proxy *receive; /* NULL for a probe */
    struct operation *operation;
    bool is_blocking;
    struct map_node node;
};

/* Those of receives, by their proxies. */
static struct map matchings;
static uint64_t latest_order;

/* What the latest probe found. No poll may deny that message before the next receive. */
static struct envelope probed = {.source = MPI_PROC_NULL};

static uint64_t deed_of(struct envelope envelope, int peer)
{
    return (uint64_t)(uint32_t)envelope.tag << 32 | (uint32_t)peer;
}

static void stamp(struct proxy *send)
{
    const struct peer *peer = send->transfer.peer;
    log_send(deed_of(send->transfer.node.key, peer->rank));
    struct operation *operation = current_stay ? operation_starting(send->original) : NULL;
    bool wants_receipt = operation && send->original->synchronous;
    if (peer_is_foreign(peer))
        return;
    struct postmark *postmark = postmark_create(wants_receipt);
    send->note.postmark = postmark->self;
    if (wants_receipt)
        operation->sent = postmark;
}

static const struct matching *matching_of(const struct choice *choice)
{
    return CONTAINER_OF(choice, struct matching, choice);
}

#define FOR_EACH_CANDIDATE(arrival, matching)                                                      \
    for (const struct arrival *arrival = NULL;                                                     \
         ((arrival) = steer_next_candidate((matching)->pattern, (matching)->receive, arrival));)

/* The oldest message comes first, so that no sender starves. */
static void list_senders(const struct choice *choice)
{
    FOR_EACH_CANDIDATE(arrival, matching_of(choice))
    {
        const struct postmark *postmark = postmark_of(arrival);
        option_add(arrival->nodes[0].key.source, 1 + (postmark ? postmark->tick : 0));
    }
}

static int world_rank_of(const struct choice *choice, int source)
{
    const struct comm *comm = comm_with_context(matching_of(choice)->pattern.context);
    bool is_known = comm && source >= 0 && source < comm->peer_count;
    return is_known && !peer_is_foreign(comm->peers[source]) ? comm->peers[source]->rank : -1;
}

static struct past_match *remember(const struct matching *matching, uint64_t order)
{
    if (matching->choice.step == NO_STEP)
        return NULL;
    struct past_match *match = senders_remember(matching->choice.step, matching->pattern, order);
    FOR_EACH_CANDIDATE(arrival, matching)
    senders_pass_over(match, arrival->nodes[0].key.source);
    return match;
}

static const struct arrival *candidate_from(const struct matching *matching, int source,
                                            struct entry *entry)
{
    struct envelope pattern = {matching->pattern.context, source, matching->pattern.tag};
    const struct arrival *arrival = steer_candidate(pattern, matching->receive);
    if (arrival && !peer_is_foreign(arrival->peer))
        entry->peer = (int16_t)arrival->peer->rank;
    return arrival;
}

static void match_receive(struct choice *choice, int source, struct entry *entry)
{
    struct matching *matching = CONTAINER_OF(choice, struct matching, choice);
    struct past_match *match = remember(matching, matching->receive->order);
    if (match && matching->is_blocking) {
        senders_note_seen(match);
        causes_join(matching->operation->causes, own_causes);
    } else {
        matching->operation->match = match;
    }
    const struct arrival *arrival = candidate_from(matching, source, entry);
    if (!arrival || !steer_match(matching->receive, arrival))
        choice_open(choice);
}

static bool note_receive(struct proxy *receive)
{
    static const struct choice_class class = {ENTRY_SENDER, .list = list_senders,
                                              .awaited = world_rank_of, .take = match_receive};
    struct envelope pattern = receive->transfer.node.key;
    latest_order = receive->order;
    probed.source = MPI_PROC_NULL;
    log_act(~deed_of(pattern, pattern.source));
    if (!current_stay)
        return false;
    struct matching *matching = allocate(sizeof *matching);
    *matching = (struct matching){.choice = {.class = &class, .is_made = true},
                                  pattern,
                                  receive,
                                  operation_starting(receive->original)};
    matching->is_blocking = call_is(current_stay->call, "Recv Sendrecv Sendrecv_replace");
    causes_join(matching->operation->causes, own_causes);
    matching->operation->references++;
    matching->operation->receive = receive;
    map_insert(&matchings, &matching->node, number_key((uintptr_t)receive));
    if (pattern.source == MPI_ANY_SOURCE)
        choice_open(&matching->choice);
    return steer_hold_receive(receive);
}

static void retire(struct matching *matching)
{
    if (!matching->choice.is_made)
        choice_withdraw(&matching->choice);
    matching->operation->receive = NULL;
    operation_release(matching->operation);
    map_remove(&matchings, &matching->node);
    free(matching);
}

/* NULL for the receive of a message that a matched probe took. */
static struct matching *matching_for(const struct proxy *receive)
{
    return MAP_ITEM(map_find(&matchings, number_key((uintptr_t)receive)), struct matching, node);
}

static void write_receipt(const struct proxy *receive, struct postmark *postmark)
{
    const struct matching *matching = matching_for(receive);
    if (!matching || !postmark || !postmark->wants_receipt)
        return;
    causes_join(postmark_receipt(postmark), matching->operation->causes);
    postmark->holder_count++;
    matching->operation->received = postmark;
}

static void note_match(struct proxy *receive, const struct arrival *arrival)
{
    write_receipt(receive, postmark_of(arrival));
}

/* The sender is not known yet, and may be of another job. */
static void note_posted_match(struct transfer *receive, const struct note *note)
{
    if (!(exploration->doubts & DOUBT_OTHER_JOBS))
        write_receipt(proxy_of(receive), postmark_in(note, peer_self()));
}

static void note_completion(const struct proxy *proxy)
{
    if (proxy->is_send)
        return;
    struct postmark *postmark =
        proxy->has_note ? postmark_in(&proxy->note, proxy->transfer.peer) : NULL;
    struct matching *matching = matching_for(proxy);
    senders_consider(proxy->transfer.matched, postmark_causes(postmark), proxy->order);
    causes_join(matching ? matching->operation->causes : own_causes, postmark_causes(postmark));
    if (matching)
        retire(matching);
    postmark_release(postmark);
}

static void consider_unreceived(void)
{
    LIST_FOR_EACH (link, &queues.unexpected) {
        const struct arrival *arrival = CONTAINER_OF(link, struct arrival, link);
        senders_consider(arrival->nodes[0].key, postmark_causes(postmark_of(arrival)), UINT64_MAX);
    }
}

static void match_probe(struct choice *choice, int source, struct entry *entry)
{
    struct matching *matching = CONTAINER_OF(choice, struct matching, choice);
    struct past_match *match = remember(matching, latest_order);
    if (match)
        senders_note_seen(match);
    const struct arrival *arrival =
        source == OPTION_NOTHING ? NULL : candidate_from(matching, source, entry);
    if (arrival)
        causes_join(own_causes, postmark_causes(postmark_of(arrival)));
}

void messages_enter_probe(const struct call *call)
{
    static const struct choice_class class = {ENTRY_SENDER, .list = list_senders,
                                              .awaited = world_rank_of, .take = match_probe};
    const struct comm *comm = call_comm(call);
    int source = (int)call_number(call, "source");
    int tag = (int)call_number(call, "tag");
    bool is_poll = call_has(call, "flag");
    if (!comm || (tag < 0 && tag != MPI_ANY_TAG) ||
        (source != MPI_ANY_SOURCE && (!is_poll || source < 0 || source >= comm->peer_count)))
        return;
    struct matching matching = {.choice.class = &class,
                                .pattern = envelope_on(comm, CHANNEL_P2P, source, tag)};
    if (is_poll) {
        uint64_t subject = mix64(comm->context) + deed_of(matching.pattern, source);
        matching.choice.poll = poll_of(site_of(call), subject, false);
        matching.choice.is_certain =
            pattern_matches(matching.pattern, probed) && steer_candidate(probed, NULL) != NULL;
    }
    current_stay->probed_source = choice_await(&matching.choice);
    current_stay->has_chosen_source = true;
}

/* If another thread has taken the chosen message, a blocking probe makes do with the next. */
static bool steer_probe(struct envelope *pattern, bool takes_message)
{
    if (!current_stay)
        return false;
    const struct arrival *arrival = NULL;
    if (current_stay->has_chosen_source) {
        struct envelope chosen = {pattern->context, current_stay->probed_source, pattern->tag};
        if (current_stay->probed_source == OPTION_NOTHING)
            return true;
        arrival = steer_candidate(chosen, NULL);
    }
    arrival = arrival ? arrival : steer_next_candidate(*pattern, NULL, NULL);
    if (!arrival)
        return true;
    *pattern = arrival->nodes[0].key;
    probed = takes_message ? (struct envelope){.source = MPI_PROC_NULL} : *pattern;
    return false;
}

void messages_start_exploring(void)
{
    OBSERVE(proxy_sending, stamp);
    OBSERVE(proxy_receiving, note_receive);
    OBSERVE(proxy_matching, note_match);
    OBSERVE(note_matched, note_posted_match);
    OBSERVE(proxy_completed, note_completion);
    OBSERVE(probe_starting, steer_probe);
    OBSERVE(library_stopping, consider_unreceived);
}
