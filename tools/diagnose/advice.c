/* Says what lies behind a deadlock. Each rule looks at one rank and those it waits for, and the
 * first that fits any rank speaks.
 *
 * Nobody here knows what the program meant. So a rule states only what the activities show, and
 * whatever depends on the intent comes after an "if". */
#include "tools/diagnose/picture.h"

#include <stdlib.h>
#include <string.h>

struct suspect {
    const struct world *world;
    int rank;
    const struct activity *activity;
    const struct activity_call *call;
    const struct activity_item *send, *receive; /* that the call waits for, or NULL */
};

static const struct activity_item *awaited_item(const struct activity *activity,
                                                enum item_kind kind)
{
    for (int i = 0; i < activity->item_count; i++)
        if (activity->items[i].awaited && activity->items[i].kind == (int)kind &&
            !activity->items[i].is_foreign)
            return &activity->items[i];
    return NULL;
}

/* Its `activity` is NULL if the rank did not answer, or there is no such rank. */
static struct suspect suspect_of(const struct world *world, int rank)
{
    const struct activity *activity = world_activity(world, rank);
    if (!activity)
        return (struct suspect){.world = world, .rank = rank};
    return (struct suspect){world,
                            rank,
                            activity,
                            &activity->calls[0],
                            awaited_item(activity, ITEM_SEND),
                            awaited_item(activity, ITEM_RECEIVE)};
}

static bool is_finalizing(struct suspect suspect)
{
    return suspect.activity && strcmp(suspect.call->name, "MPI_Finalize") == 0;
}

static bool is_in_collective(struct suspect suspect)
{
    return suspect.activity && suspect.call->context && !is_finalizing(suspect);
}

static bool waits_for(struct suspect suspect, int rank)
{
    struct rank_set awaited = picture_awaited(suspect.world, suspect.rank);
    return rank_set_has(&awaited, rank);
}

static bool has_message_from(struct suspect suspect, int rank)
{
    for (int i = 0; i < suspect.activity->item_count; i++)
        if (suspect.activity->items[i].kind == ITEM_ARRIVAL &&
            (rank < 0 || suspect.activity->items[i].peer == rank))
            return true;
    return false;
}

static void mention_check(FILE *out, struct suspect suspect)
{
    if (suspect.world->diagnosis->checking)
        fputs("  Under --check a send waits for its receive and a collective for all members, so\n"
              "  a program that only works because of buffering stops too.\n",
              out);
}

static bool waits_for_ended_rank(FILE *out, struct suspect suspect)
{
    struct rank_set awaited = picture_awaited(suspect.world, suspect.rank);
    for (int rank = 0; rank < suspect.world->size; rank++) {
        if (rank_set_has(&awaited, rank) && suspect.world->diagnosis->ranks[rank].ended) {
            fprintf(out,
                    "  Rank %d has ended while rank %d still needs it. Let every rank run from\n"
                    "  MPI_Init to MPI_Finalize, or end the job with MPI_Abort.\n",
                    rank, suspect.rank);
            return true;
        }
    }
    return false;
}

/* A message from another source is no evidence: it is often just early. */
static bool has_near_miss(FILE *out, struct suspect suspect)
{
    const struct activity_item *receive = suspect.receive;
    for (int i = 0; receive && i < suspect.activity->item_count; i++) {
        const struct activity_item *arrival = &suspect.activity->items[i];
        bool same_tag = receive->tag < 0 || receive->tag == arrival->tag;
        bool same_comm = receive->context == arrival->context;
        if (arrival->kind != ITEM_ARRIVAL || same_tag == same_comm ||
            (receive->peer >= 0 && receive->peer != arrival->peer))
            continue;
        fprintf(out,
                "  Rank %d has a message that would match but for its %s. If that is the\n"
                "  one it waits for, make the send and the receive agree.\n",
                suspect.rank, same_comm ? "tag" : "communicator");
        mention_check(out, suspect);
        return true;
    }
    return false;
}

static bool waits_for_itself(FILE *out, struct suspect suspect)
{
    bool receives = suspect.receive && suspect.receive->peer == suspect.rank;
    if (!receives && !(suspect.send && suspect.send->peer == suspect.rank))
        return false;
    fprintf(out, "  Rank %d %s. If that comes from a loop\n  over all ranks, leave its own out.\n",
            suspect.rank,
            receives ? "receives from itself, and has sent itself nothing that fits"
                     : "sends to itself, and has posted no receive for that");
    return true;
}

static bool receives_from_collective(FILE *out, struct suspect suspect)
{
    struct suspect sender = suspect_of(suspect.world, suspect.receive ? suspect.receive->peer : -1);
    if (is_in_collective(sender) && waits_for(sender, suspect.rank)) {
        fprintf(out,
                "  Rank %d is in %s, which every member must call, while rank %d waits\n"
                "  for a message from it. No receive gets a collective's data, and a message that\n"
                "  is sent after the collective cannot be received before it.\n",
                sender.rank, sender.call->name, suspect.rank);
        mention_check(out, suspect);
        return true;
    }
    if (!is_finalizing(sender) ||
        sender.activity->world_collectives <= suspect.activity->world_collectives)
        return false;
    fprintf(out,
            "  Rank %d has made a collective call that rank %d has not. If rank %d waits for its\n"
            "  data, as of an MPI_Bcast, it must make the same call: no receive gets that data.\n",
            sender.rank, suspect.rank, suspect.rank);
    return true;
}

/* Only for ranks that are seen to have worked together, or to owe each other both ways. */
static void mention_loop(FILE *out, struct suspect suspect, struct suspect leaver)
{
    if (leaver.activity->world_collectives > 0 || strstr(suspect.call->name, "Sendrecv") ||
        (suspect.receive && has_message_from(leaver, suspect.rank)))
        fprintf(out,
                "  If they share a loop, rank %d has left the loop while the others go on. All\n"
                "  must stop on the same value, such as one from MPI_Allreduce or MPI_Bcast.\n",
                leaver.rank);
}

static bool sends_to_finished_rank(FILE *out, struct suspect suspect)
{
    for (int i = 0; i < suspect.activity->item_count; i++) {
        const struct activity_item *send = &suspect.activity->items[i];
        struct suspect receiver = suspect_of(suspect.world, send->peer);
        if (send->kind != ITEM_SEND || send->is_foreign || !is_finalizing(receiver))
            continue;
        fprintf(out, "  The message of rank %d is never received: rank %d is in MPI_Finalize.\n",
                suspect.rank, send->peer);
        mention_loop(out, suspect, receiver);
        return true;
    }
    return false;
}

static bool receives_from_finished_rank(FILE *out, struct suspect suspect)
{
    struct suspect sender = suspect_of(suspect.world, suspect.receive ? suspect.receive->peer : -1);
    if (!is_finalizing(sender))
        return false;
    fprintf(out, "  Rank %d went to MPI_Finalize without sending what rank %d waits for.\n",
            sender.rank, suspect.rank);
    mention_loop(out, suspect, sender);
    return true;
}

static bool receives_once_too_often(FILE *out, struct suspect suspect)
{
    if (!suspect.receive || suspect.receive->peer >= 0)
        return false;
    struct rank_set awaited = picture_awaited(suspect.world, suspect.rank);
    for (int rank = 0; rank < suspect.world->size; rank++)
        if (rank_set_has(&awaited, rank) && !is_finalizing(suspect_of(suspect.world, rank)))
            return false;
    fprintf(out,
            "  Rank %d expects more messages than were sent: every rank that could send one\n"
            "  has gone to MPI_Finalize.\n",
            suspect.rank);
    return true;
}

static bool is_on_world(const struct activity_call *call)
{
    return strstr(call->arguments, "comm=MPI_COMM_WORLD") != NULL;
}

static bool misses_finished_member(FILE *out, struct suspect suspect)
{
    if (!is_in_collective(suspect) || !is_on_world(suspect.call))
        return false;
    /* Under --check a call is counted only once all have entered it. */
    int64_t entered = suspect.activity->world_collectives + !!suspect.world->diagnosis->checking;
    for (int rank = 0; rank < suspect.world->size; rank++) {
        struct suspect member = suspect_of(suspect.world, rank);
        if (!is_finalizing(member) || member.activity->world_collectives >= entered)
            continue;
        fprintf(out,
                "  Rank %d went to MPI_Finalize without this %s, which every member of the\n"
                "  communicator must call.\n",
                rank, suspect.call->name);
        if (has_message_from(suspect, rank))
            fputs("  If its message is meant for that call: no collective takes a send.\n", out);
        mention_loop(out, suspect, member);
        return true;
    }
    return false;
}

static long root_of(const struct activity_call *call)
{
    const char *root = strstr(call->arguments, "root=");
    return root ? strtol(root + strlen("root="), NULL, 10) : -1;
}

static bool disagrees_on_collective(FILE *out, struct suspect suspect)
{
    for (int rank = 0; is_in_collective(suspect) && rank < suspect.world->size; rank++) {
        struct suspect other = suspect_of(suspect.world, rank);
        if (!is_in_collective(other) || strcmp(other.call->name, suspect.call->name) != 0)
            continue;
        bool same_comm = other.call->context == suspect.call->context;
        bool same_turn = is_on_world(suspect.call) &&
                         other.activity->world_collectives == suspect.activity->world_collectives;
        if (same_comm ? !same_turn || root_of(other.call) == root_of(suspect.call)
                      : !waits_for(suspect, rank) || !waits_for(other, suspect.rank))
            continue;
        fprintf(out, "  Ranks %d and %d call %s %s.\n", suspect.rank, rank, suspect.call->name,
                same_comm ? "with different roots. All must name the same one"
                          : "on different communicators, and each needs the other");
        return true;
    }
    return false;
}

static bool waits_for_action(FILE *out, struct suspect suspect)
{
    if (!suspect.call->action[0])
        return false;
    fputs(strstr(suspect.call->action, "lock")
              ? "  Take locks in the same order on every rank, and release a lock before waiting\n"
                "  for a rank that needs it.\n"
              : "  Each MPI_Win_start needs an MPI_Win_post at its targets, and each MPI_Win_wait\n"
                "  an MPI_Win_complete at its origins.\n",
          out);
    return true;
}

static bool sends_first(FILE *out, struct suspect suspect)
{
    if (!suspect.send)
        return false;
    fprintf(out, "  The send of rank %d waits for a receive that rank %d has not posted.\n",
            suspect.rank, suspect.send->peer);
    if (suspect.send->standard && !suspect.world->diagnosis->checking)
        fputs("  Only short messages are buffered, and no program may count on that.\n", out);
    else if (suspect.send->standard)
        mention_check(out, suspect);
    fputs("  If that receive comes later, post it first with MPI_Irecv, or use MPI_Sendrecv.\n",
          out);
    return true;
}

static bool waits_in_collective(FILE *out, struct suspect suspect)
{
    if (!is_in_collective(suspect) && !awaited_item(suspect.activity, ITEM_COLLECTIVE))
        return false;
    fputs("  Every member of a communicator must make the same collective calls in the same\n"
          "  order, and none may wait meanwhile for one that is in the call.\n",
          out);
    mention_check(out, suspect);
    return true;
}

static bool is_in_cycle_of_receives(FILE *out, struct suspect suspect)
{
    bool all_have_messages = true;
    bool none_has_messages = true;
    struct suspect next = suspect;
    for (int steps = 0; steps == 0 || next.rank != suspect.rank; steps++) {
        if (!next.receive || steps == suspect.world->size)
            return false;
        all_have_messages &= has_message_from(next, -1);
        none_has_messages &= !has_message_from(next, -1);
        next = suspect_of(suspect.world, next.receive->peer);
    }
    if (all_have_messages)
        fputs("  Each rank of the cycle has a message, but not the one that it asks for. If those\n"
              "  are the ones, make each receive's source the rank that sends to it.\n",
              out);
    else if (none_has_messages)
        fputs("  Each rank of the cycle waits to receive. If its send comes afterwards, let one\n"
              "  send first, or use MPI_Sendrecv.\n",
              out);
    return all_have_messages || none_has_messages;
}

void advice_print(FILE *out, const struct world *world, const struct rank_set *stuck)
{
    static bool (*const rules[])(FILE * out, struct suspect suspect) = {
        waits_for_ended_rank,
        has_near_miss,
        waits_for_itself,
        receives_from_collective,
        misses_finished_member,
        receives_from_finished_rank,
        sends_to_finished_rank,
        receives_once_too_often,
        disagrees_on_collective,
        waits_for_action,
        sends_first,
        waits_in_collective,
        is_in_cycle_of_receives,
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rules); i++) {
        for (int rank = 0; rank < world->size; rank++) {
            struct suspect suspect = suspect_of(world, rank);
            if (suspect.activity && (!stuck || rank_set_has(stuck, rank)) && rules[i](out, suspect))
                return;
        }
    }
}
