/* Two-level allgather, which is a barrier if blocks are empty: leaders gather their teams' blocks,
 * swap them and pass on the whole. 3 rounds, in which a leader hears from about 2 sqrt(P) ranks.
 * Wins for short blocks and many ranks. */
#include "coll/algorithms.h"
#include "coll/teams.h"

static struct buffer blocks_of(const struct coll_args *args, struct team team)
{
    struct buffer blocks = block_at(&args->receive, team.first);
    blocks.count *= team.end - team.first;
    return blocks;
}

static void lead(struct schedule *schedule, const struct coll_args *args, struct teams teams)
{
    schedule_copy(schedule, block_at(&args->receive, args->rank), args->send.first);
    for (int member = teams.mine.first; member < teams.mine.end; member++)
        if (member != args->rank)
            schedule_receive(schedule, block_at(&args->receive, member), member);
    schedule_wait_receives(schedule);

    schedule_round(schedule, ROUND_BETWEEN_TEAMS);
    for (const struct team *team = teams.list; team < teams.end; team++)
        if (team->leader != args->rank)
            schedule_send(schedule, blocks_of(args, teams.mine), team->leader);
    for (const struct team *team = teams.list; team < teams.end; team++)
        if (team->leader != args->rank)
            schedule_receive(schedule, blocks_of(args, *team), team->leader);
}

void allgather_two_level(struct schedule *schedule, const struct coll_args *args)
{
    struct teams teams = teams_of(schedule, args);
    if (args->rank == teams.mine.leader)
        lead(schedule, args, teams);
    else
        schedule_send(schedule, args->send.first, teams.mine.leader);
    schedule_wait(schedule);
    team_broadcast(schedule, teams.mine, args->rank, coll_joined(&args->receive, args->size));
    free(teams.list);
}
