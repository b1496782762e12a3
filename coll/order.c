#include "coll/order.h"

enum { MAX_DEPTH = 32 };

struct folding {
    struct schedule *schedule;
    int me; /* as a peer */
    struct buffer mine, target;
    struct buffer partials[MAX_DEPTH];
};

static void fold_into(struct folding *folding, struct buffer target, int first, int count,
                      int depth);

/* Returns where the result of these peers will be. It leaves shallower partials alone. */
static struct buffer fold(struct folding *folding, int first, int count, int depth)
{
    if (count == 1 && first == folding->me)
        return folding->mine;
    if (!folding->partials[depth].type)
        folding->partials[depth] = schedule_scratch(folding->schedule, folding->target);
    fold_into(folding, folding->partials[depth], first, count, depth);
    return folding->partials[depth];
}

static void fold_into(struct folding *folding, struct buffer target, int first, int count,
                      int depth)
{
    if (count > 1) {
        int left_count = order_left_count(count);
        struct buffer left = fold(folding, first, left_count, depth);
        struct buffer right = fold(folding, first + left_count, count - left_count, depth + 1);
        schedule_reduce(folding->schedule, target, left, right);
    } else if (first == folding->me) {
        schedule_copy(folding->schedule, target, folding->mine);
    } else {
        schedule_receive(folding->schedule, target, first);
        schedule_wait_receives(folding->schedule);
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
