/* Recognises the usual causes of a deadlock. Each rule looks at one rank and what it waits for,
 * and the first that fits any rank gives the advice. */
#include "tools/diagnose/picture.h"

#include <string.h>

struct suspect {
    const struct world *world;
    int rank;
    const struct activity *activity;
};

static bool is_in(const struct world *world, int rank, const char *call)
{
    const struct activity *activity = world_activity(world, rank);
    return activity && strcmp(activity->calls[0].name, call) == 0;
}

static const struct activity_item *awaited_item(const struct activity *activity,
                                                enum item_kind kind)
{
    for (int i = 0; i < activity->item_count; i++)
        if (activity->items[i].awaited && activity->items[i].kind == (int)kind)
            return &activity->items[i];
    return NULL;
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

static bool has_near_miss(FILE *out, struct suspect suspect)
{
    const struct activity_item *receive = awaited_item(suspect.activity, ITEM_RECEIVE);
    for (int i = 0; receive && i < suspect.activity->item_count; i++) {
        const struct activity_item *arrival = &suspect.activity->items[i];
        if (arrival->kind != ITEM_ARRIVAL)
            continue;
        bool same_source = receive->peer < 0 || receive->peer == arrival->peer;
        bool same_tag = receive->tag < 0 || receive->tag == arrival->tag;
        bool same_comm = receive->context == arrival->context;
        if (same_source + same_tag + same_comm != 2)
            continue;
        const char *difference = !same_source ? "source" : !same_tag ? "tag" : "communicator";
        fprintf(out,
                "  Rank %d has a message that would match but for its %s. Make the send and the\n"
                "  receive agree, or receive the messages in the order in which they are sent.\n",
                suspect.rank, difference);
        if (suspect.world->diagnosis->checking)
            fputs("  Under --check a send waits for its receive, so a program that only works\n"
                  "  because of buffering stops too.\n",
                  out);
        return true;
    }
    return false;
}

static bool sends_to_finished_rank(FILE *out, struct suspect suspect)
{
    for (int i = 0; i < suspect.activity->item_count; i++) {
        const struct activity_item *send = &suspect.activity->items[i];
        if (send->kind != ITEM_SEND || send->is_foreign ||
            !is_in(suspect.world, send->peer, "MPI_Finalize"))
            continue;
        fprintf(out,
                "  The message of rank %d is never received: rank %d is in MPI_Finalize.\n"
                "  Receive it there, or do not send it.\n",
                suspect.rank, send->peer);
        return true;
    }
    return false;
}

static bool receives_from_finished_rank(FILE *out, struct suspect suspect)
{
    const struct activity_item *receive = awaited_item(suspect.activity, ITEM_RECEIVE);
    if (!receive || receive->is_foreign || !is_in(suspect.world, receive->peer, "MPI_Finalize"))
        return false;
    fprintf(out,
            "  Rank %d went to MPI_Finalize without sending what rank %d waits for.\n"
            "  Add the send, or correct the receive's source.\n",
            receive->peer, suspect.rank);
    return true;
}

static bool relies_on_buffering(FILE *out, struct suspect suspect)
{
    const struct activity_item *send = awaited_item(suspect.activity, ITEM_SEND);
    if (!send)
        return false;
    fprintf(out, "  The send of rank %d waits for a receive that comes too late.\n", suspect.rank);
    if (send->standard && suspect.world->diagnosis->checking)
        fputs("  It only works because of buffering, which --check turns off.\n", out);
    else if (send->standard)
        fputs("  Only short messages are buffered, and no program may count on that.\n", out);
    fputs("  Post the receive first with MPI_Irecv, or use MPI_Sendrecv.\n", out);
    return true;
}

static bool waits_for_action(FILE *out, struct suspect suspect)
{
    const struct activity_call *call = &suspect.activity->calls[0];
    if (!call->action[0])
        return false;
    fputs(strstr(call->name, "lock")
              ? "  Take locks in the same order on every rank, and release a lock before waiting\n"
                "  for a rank that needs it.\n"
              : "  Each MPI_Win_start needs an MPI_Win_post at its targets, and each MPI_Win_wait\n"
                "  an MPI_Win_complete at its origins.\n",
          out);
    return true;
}

static bool waits_in_collective(FILE *out, struct suspect suspect)
{
    bool is_collective =
        suspect.activity->calls[0].context || awaited_item(suspect.activity, ITEM_COLLECTIVE);
    if (!is_collective || is_in(suspect.world, suspect.rank, "MPI_Finalize"))
        return false;
    fputs("  Every member of a communicator must make the same collective calls in the same\n"
          "  order, with the same root, and none may wait meanwhile for one that is in the call.\n",
          out);
    if (suspect.world->diagnosis->checking)
        fputs("  Under --check no rank leaves a collective before all have entered it, so one\n"
              "  that only works because of buffering stops too.\n",
              out);
    return true;
}

static bool receives_first(FILE *out, struct suspect suspect)
{
    if (!awaited_item(suspect.activity, ITEM_RECEIVE))
        return false;
    fputs("  Each rank waits to receive before it sends. Let one send first, or use MPI_Sendrecv\n"
          "  or MPI_Irecv.\n",
          out);
    return true;
}

void advice_print(FILE *out, const struct world *world)
{
    static bool (*const rules[])(FILE * out, struct suspect suspect) = {
        waits_for_ended_rank,        has_near_miss,    sends_to_finished_rank,
        receives_from_finished_rank, waits_for_action, relies_on_buffering,
        waits_in_collective,         receives_first,
    };
    for (size_t i = 0; i < ARRAY_LENGTH(rules); i++) {
        for (int rank = 0; rank < world->size; rank++) {
            struct suspect suspect = {world, rank, world_activity(world, rank)};
            if (suspect.activity && rules[i](out, suspect))
                return;
        }
    }
}
