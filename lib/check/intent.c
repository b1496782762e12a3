#include "lib/check/intent.h"

#include "lib/inspect/describe.h"
#include "lib/inspect/finding.h"
#include "lib/p2p/peer.h"

#include <stdio.h>
#include <string.h>

struct peer *comm_member(const struct comm *comm, int index)
{
    return index < comm->size ? comm->group->members[index] : comm->peers[index - comm->size];
}

static size_t intent_bytes(int amount_count)
{
    return sizeof(struct intent) + (size_t)amount_count * sizeof(struct amount);
}

static int amount_count_of(const struct side *side)
{
    return side->counts.items || side->block_count == 0 ? side->block_count : 1;
}

static void fill_amounts(struct amount *amounts, const struct side *side)
{
    for (int i = 0; i < amount_count_of(side); i++) {
        struct buffer block = side_block(side, i, 0);
        amounts[i] = amount_of(block.type, buffer_bytes(block));
    }
}

static bool has_bad_argument(const struct call *call, const struct comm *comm)
{
    int64_t root = call_number(call, "root");
    bool is_special = comm_is_inter(comm) && (root == MPI_ROOT || root == MPI_PROC_NULL);
    if (is_special)
        return false;
    return root < 0 || root >= comm->peer_count ||
           (call_has(call, "op") && !call_object(call, OBJECT_OP));
}

shm_offset intent_create(const struct visit *visit, const struct collective_form *form)
{
    const struct call *call = visit->call;
    const struct comm *comm = call_comm(call);
    if (has_bad_argument(call, comm))
        return 0;
    struct sides sides;
    if (!sides_read(&sides, call, form)) {
        if (form->flow != FLOW_UNCHECKED && !comm_is_inter(comm))
            return 0;
        sides = (struct sides){0};
    }
    int send_count = amount_count_of(&sides.send);
    int receive_count = amount_count_of(&sides.receive);
    shm_offset offset = heap_allocate(&runtime.segment, intent_bytes(send_count + receive_count));
    struct intent *intent = segment_at(&runtime.segment, offset);
    int root = (int)call_number(call, "root");
    int64_t assertions = call_number(call, "assert");
    *intent = (struct intent){
        .site = visit->site->self,
        .root = root,
        .is_root = root == MPI_ROOT,
        .is_aside = root == MPI_PROC_NULL,
        .no_precede = assertions & MPI_MODE_NOPRECEDE,
        .no_succeed = assertions & MPI_MODE_NOSUCCEED,
        .send_count = send_count,
        .receive_count = receive_count,
    };
    snprintf(intent->name, sizeof intent->name, "%.*s", procedure_name_length(call->procedure),
             call->procedure->name);
    if (call_has(call, "op") && !intent->is_aside)
        snprintf(intent->op, sizeof intent->op, "%s",
                 op_handle_name(HANDLE_BITS(call_number(call, "op"))));
    fill_amounts(intent->amounts, &sides.send);
    fill_amounts(intent->amounts + send_count, &sides.receive);
    return offset;
}

void intent_free(struct segment *segment, shm_offset offset)
{
    const struct intent *intent = segment_at(segment, offset);
    heap_free(segment, offset, intent_bytes(intent->send_count + intent->receive_count));
}

struct member {
    const struct peer *peer;
    const struct intent *intent;
    int rank; /* in its group */
    bool is_remote;
};

struct comparison {
    const struct comm *comm;
    const shm_offset *intents;
    int count;
    bool has_differed; /* what else differs then follows from that */
};

static struct member member_at(const struct comparison *comparison, int index)
{
    const struct comm *comm = comparison->comm;
    const struct peer *peer = comm_member(comm, index);
    bool is_remote = index >= comm->size;
    return (struct member){peer, segment_at(peer->segment, comparison->intents[index]),
                           is_remote ? index - comm->size : index, is_remote};
}

static const struct site *site_of_member(struct member member)
{
    return segment_at(member.peer->segment, member.intent->site);
}

static void describe_member(struct text *text, struct member member, const char *action)
{
    text_add(text, "\n  rank %d%s calls %s%s%s", member.peer->rank,
             peer_is_foreign(member.peer) ? " of another world" : "",
             site_words(site_of_member(member)).text, action[0] ? " " : "", action);
}

struct difference {
    const char *what, *advice;
    char actions[2][120];
};

static void report(struct comparison *comparison, struct member first, struct member second,
                   const struct difference *difference)
{
    comparison->has_differed = true;
    char words[FINDING_TEXT_BYTES];
    struct text text = TEXT_IN(words);
    text_add(&text, "collectives on ");
    describe_context(&text, comparison->comm->context);
    text_add(&text, " differ in %s", difference->what);
    describe_member(&text, first, difference->actions[0]);
    describe_member(&text, second, difference->actions[1]);
    finding_report("collective-mismatch", site_of_member(member_at(comparison, 0)), "%s\n  %s",
                   words, difference->advice);
}

static void describe_root(char *action, size_t room, const struct intent *intent)
{
    if (intent->is_root || intent->is_aside)
        snprintf(action, room, "with root=%s", intent->is_root ? "MPI_ROOT" : "MPI_PROC_NULL");
    else
        snprintf(action, room, "with root=%d", intent->root);
}

/* Across an intercommunicator, one names the other exactly if that one passes MPI_ROOT. */
static bool roots_agree(struct member a, struct member b)
{
    if (a.is_remote == b.is_remote)
        return a.intent->root == b.intent->root || (a.intent->root < 0 && b.intent->root < 0);
    if (a.intent->root < 0 && b.intent->root >= 0)
        return a.intent->is_root == (b.intent->root == a.rank);
    if (b.intent->root < 0 && a.intent->root >= 0)
        return b.intent->is_root == (a.intent->root == b.rank);
    return false;
}

static void compare_calls(struct comparison *comparison, struct member a, struct member b,
                          bool has_root)
{
    struct difference difference = {.advice = "Pass the same value on every rank."};
    if (strcmp(a.intent->name, b.intent->name) != 0) {
        difference.what = "order";
        difference.advice = "Every member must make the same collective calls in the same order.";
    } else if (has_root && !roots_agree(a, b)) {
        difference.what = "root";
        describe_root(difference.actions[0], sizeof difference.actions[0], a.intent);
        describe_root(difference.actions[1], sizeof difference.actions[1], b.intent);
    } else if (a.intent->op[0] && b.intent->op[0] && strcmp(a.intent->op, b.intent->op) != 0) {
        difference.what = "operation";
        snprintf(difference.actions[0], sizeof difference.actions[0], "with op=%s", a.intent->op);
        snprintf(difference.actions[1], sizeof difference.actions[1], "with op=%s", b.intent->op);
    } else if (a.intent->no_precede != b.intent->no_precede ||
               a.intent->no_succeed != b.intent->no_succeed) {
        difference.what = "assertions";
        difference.advice = "Give MPI_MODE_NOPRECEDE and MPI_MODE_NOSUCCEED on all ranks or none.";
    }
    if (difference.what && !comparison->has_differed)
        report(comparison, a, b, &difference);
}

static void compare_amounts(struct comparison *comparison, struct member sender,
                            struct member receiver)
{
    const struct intent *from = sender.intent;
    const struct intent *to = receiver.intent;
    if (comparison->has_differed || to->receive_count == 0 ||
        (comm_is_inter(comparison->comm) && sender.is_remote == receiver.is_remote))
        return;
    struct amount sent = from->amounts[from->send_count > 1 ? receiver.rank : 0];
    struct amount expected =
        to->amounts[to->send_count + (to->receive_count > 1 ? sender.rank : 0)];
    if (amounts_match(sent, expected))
        return;
    bool is_count = sent.bytes != expected.bytes && sent.type_bytes == expected.type_bytes;
    struct difference difference = {
        .what = is_count ? "count" : "type signature",
        .advice = "What one rank sends to another must be exactly what that one expects from it.",
    };
    snprintf(difference.actions[0], sizeof difference.actions[0], "and sends %s",
             amount_words(sent, sender.peer->segment).text);
    snprintf(difference.actions[1], sizeof difference.actions[1], "and expects %s",
             amount_words(expected, receiver.peer->segment).text);
    report(comparison, sender, receiver, &difference);
}

void intents_compare(const struct comm *comm, enum flow flow, const shm_offset *intents)
{
    struct comparison comparison = {comm, intents, comm_member_count(comm), false};
    bool has_root = flow == FLOW_FROM_ROOT || flow == FLOW_TO_ROOT;
    for (int i = 1; i < comparison.count; i++)
        compare_calls(&comparison, member_at(&comparison, 0), member_at(&comparison, i), has_root);
    for (int i = 1; comm_is_inter(comm) && i < comm->size; i++)
        compare_calls(&comparison, member_at(&comparison, i), member_at(&comparison, comm->size),
                      has_root);

    for (int i = 0; i < comparison.count; i++) {
        struct member sender = member_at(&comparison, i);
        for (int j = 0; sender.intent->send_count > 0 && j < comparison.count; j++)
            compare_amounts(&comparison, sender, member_at(&comparison, j));
    }
}
