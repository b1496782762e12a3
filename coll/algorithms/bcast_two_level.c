/* Two-level broadcast: the root gives its n bytes to the other leaders, and each leader to its
 * team. 2 rounds, and one far reader for each team. Wins for short buffers and many far ranks. */
#include "coll/algorithms.h"
#include "coll/teams.h"

void bcast_two_level(struct schedule *schedule, const struct coll_args *args)
{
    struct teams teams = teams_of(schedule, args);
    struct buffer buffer = coll_is_root(args) ? args->send.first : args->receive.first;
    schedule_round(schedule, ROUND_BETWEEN_TEAMS);
    if (coll_is_root(args)) {
        for (const struct team *team = teams.list; team < teams.end; team++)
            if (team->leader != args->root)
                schedule_send(schedule, buffer, team->leader);
    } else if (args->rank == teams.mine.leader) {
        schedule_receive(schedule, buffer, args->root);
        schedule_wait_receives(schedule);
    }
    team_broadcast(schedule, teams.mine, args->rank, buffer);
    free(teams.list);
}
