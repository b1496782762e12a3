/* Two-level reduction and allreduce: leaders reduce their teams' buffers and give the results to
 * the root, or swap them and pass on the total. 2 or 3 rounds, in which a leader hears from about
 * 2 sqrt(P) ranks. Wins for short buffers and many ranks.
 *
 * A team need not be a subtree of the fixed order. Its leader makes one partial result for each of
 * the largest subtrees within it, so the bits do not depend on the teams. */
#include "coll/algorithms.h"
#include "coll/order.h"
#include "coll/teams.h"

struct partials {
    struct buffer packed; /* the first, which the others follow */
    int *index_of;        /* for each rank, of the partial that includes it */
};

/* The ranks in the largest subtree that starts at `first` and ends within the team. */
static int subtree_length(int first, struct team team, int size)
{
    int length = 1;
    while (first % (2 * length) == 0 && first + length < size &&
           min64(first + 2 * length, size) <= team.end)
        length *= 2;
    return (int)min64(length, size - first);
}

static struct partials make_partials(struct schedule *schedule, const struct coll_args *args,
                                     struct teams teams)
{
    int *index_of = allocate((size_t)args->size * sizeof *index_of), count = 0, rank = 0;
    for (const struct team *team = teams.list; team < teams.end; team++)
        for (; rank < team->end; count++)
            for (int left = subtree_length(rank, *team, args->size); left > 0; left--)
                index_of[rank++] = count;
    int64_t bytes = buffer_bytes(args->send.first);
    struct buffer all = schedule_packed_scratch(schedule, count * bytes);
    return (struct partials){buffer_slice(all, 0, bytes), index_of};
}

static struct buffer partials_of(struct partials partials, int first, int end)
{
    int index = partials.index_of[first], count = partials.index_of[end - 1] + 1 - index;
    int64_t bytes = partials.packed.count;
    return buffer_slice(partials.packed, index * bytes, count * bytes);
}

static void reduce_team(struct schedule *schedule, const struct coll_args *args, struct team team,
                        struct partials partials)
{
    struct buffer partial = schedule_scratch(schedule, args->send.first);
    for (int first = team.first, length; first < team.end; first += length) {
        length = subtree_length(first, team, args->size);
        struct coll_args subtree = {.rank = args->rank - first, .size = length};
        schedule->first_member = first;
        order_fold(schedule, &subtree, partial, args->send.first);
        schedule_copy(schedule, partials_of(partials, first, first + 1), partial);
    }
    schedule->first_member = 0;
}

static void combine(struct schedule *schedule, struct buffer target, struct partials partials,
                    int first, int end)
{
    if (partials.index_of[first] == partials.index_of[end - 1]) {
        schedule_copy(schedule, target, partials_of(partials, first, end));
        return;
    }
    int middle = first + order_left_count(end - first);
    struct buffer left = schedule_scratch(schedule, target);
    combine(schedule, left, partials, first, middle);
    combine(schedule, target, partials, middle, end);
    schedule_reduce(schedule, target, left, target);
}

static void lead(struct schedule *schedule, const struct coll_args *args, struct teams teams)
{
    struct partials partials = make_partials(schedule, args, teams);
    reduce_team(schedule, args, teams.mine, partials);

    schedule_round(schedule, ROUND_BETWEEN_TEAMS);
    bool is_for_all = args->kind == COLL_ALLREDUCE;
    struct buffer mine = partials_of(partials, teams.mine.first, teams.mine.end);
    for (const struct team *team = teams.list; team < teams.end; team++)
        if (team->leader != args->rank && (is_for_all || team->leader == args->root))
            schedule_send(schedule, mine, team->leader);
    if (is_for_all || coll_is_root(args)) {
        for (const struct team *team = teams.list; team < teams.end; team++)
            if (team->leader != args->rank)
                schedule_receive(schedule, partials_of(partials, team->first, team->end),
                                 team->leader);
        schedule_wait_receives(schedule);
        combine(schedule, args->receive.first, partials, 0, args->size);
    }
    free(partials.index_of);
}

void reduce_two_level(struct schedule *schedule, const struct coll_args *args)
{
    struct teams teams = teams_of(schedule, args);
    if (args->rank == teams.mine.leader) {
        lead(schedule, args, teams);
    } else {
        schedule_send(schedule, args->send.first, teams.mine.leader);
        schedule_wait(schedule);
    }
    if (args->kind == COLL_ALLREDUCE)
        team_broadcast(schedule, teams.mine, args->rank, args->receive.first);
    free(teams.list);
}
