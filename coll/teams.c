#include "coll/teams.h"

static int end_of_run(const uint16_t *domains, int first, int size)
{
    int end = first + 1;
    while (end < size && (!domains || domains[end] == domains[first]))
        end++;
    return end;
}

struct teams teams_of(const struct schedule *schedule, const struct coll_args *args)
{
    int size = args->size, run_count = 0;
    int longest = 2 << floor_log2((uint64_t)max64(size - 1, 1)) / 2;
    for (int first = 0; first < size; first = end_of_run(schedule->domains, first, size))
        run_count++;
    bool runs_are_long = 2 * run_count <= size && run_count <= 2 * longest;

    struct teams teams = {.list = allocate((size_t)size * sizeof *teams.list)};
    teams.end = teams.list;
    for (int first = 0, end; first < size; first = end) {
        end = end_of_run(runs_are_long ? schedule->domains : NULL, first, size);
        /* A run that is too long is cut where the fixed order of reductions cuts it too. */
        if (end - first > longest)
            end = (int)round_up(first + 1, longest);
        bool has_root = args->root >= first && args->root < end;
        *teams.end++ = (struct team){first, end, has_root ? args->root : first};
        if (args->rank >= first)
            teams.mine = teams.end[-1];
    }
    return teams;
}

void team_broadcast(struct schedule *schedule, struct team team, int rank, struct buffer buffer)
{
    schedule_round(schedule, ROUND_FROM_LEADERS);
    if (rank != team.leader)
        schedule_receive(schedule, buffer, team.leader);
    for (int member = team.first; rank == team.leader && member < team.end; member++)
        if (member != rank)
            schedule_send(schedule, buffer, member);
}
