#include "coll/order.h"

enum { MAX_DEPTH = 32 };

struct folding {
    struct schedule *schedule;
    int me; /* as a peer */
    struct buffer mine, target;
    struct buffer partials[MAX_DEPTH];
};

static struct buffer partial_at(struct folding *folding, int depth)
{
    if (!folding->partials[depth].type)
        folding->partials[depth] = schedule_scratch(folding->schedule, folding->target);
    return folding->partials[depth];
}

static void fold_into(struct folding *folding, struct buffer target, int first, int count,
                      int depth);

/* Returns where the result of these peers will be. It leaves shallower partials alone. */
static struct buffer fold(struct folding *folding, int first, int count, int depth)
{
    if (count == 1 && first == folding->me)
        return folding->mine;
    struct buffer partial = partial_at(folding, depth);
    fold_into(folding, partial, first, count, depth);
    return partial;
}

static void fold_into(struct folding *folding, struct buffer target, int first, int count,
                      int depth)
{
    struct schedule *schedule = folding->schedule;
    int last = first + count - 1;
    if (count == 1 && first == folding->me) {
        schedule_copy(schedule, target, folding->mine);
    } else if (count == 1) {
        schedule_receive(schedule, target, first);
        schedule_wait_receives(schedule);
    } else if (count == 2 && last == folding->me) {
        schedule_receive_reduce(schedule, target, folding->mine, first, true);
    } else {
        int middle = first + order_left_count(count);
        struct buffer left = fold(folding, first, middle - first, depth);
        if (middle == last && last != folding->me)
            schedule_receive_reduce(schedule, target, left, last, false);
        else
            schedule_reduce(schedule, target, left,
                            fold(folding, middle, last + 1 - middle, depth + 1));
    }
}

void order_fold(struct schedule *schedule, const struct coll_args *args, struct buffer target,
                struct buffer mine)
{
    int first = coll_partner(args, 0), count = coll_partner_count(args);
    if (schedule_publishes(schedule) && schedule->takes_pieces && count > 1) {
        schedule_fold(schedule, target, mine, args->rank, first, count);
        return;
    }
    struct folding folding = {
        .schedule = schedule, .me = args->rank, .mine = mine, .target = target};
    fold_into(&folding, target, first, count, 0);
}
