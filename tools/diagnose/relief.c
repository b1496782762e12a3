#include "tools/diagnose/relief.h"

#include "shm/job/finding.h"
#include "tools/diagnose/picture.h"
#include "tools/diagnose/untrusted.h"

#include <unistd.h>

static void add_reachable(struct rank_set *set, const struct world *world, int rank)
{
    struct rank_set awaited = picture_awaited(world, rank);
    for (int next = 0; next < world->size; next++) {
        if (rank_set_has(&awaited, next) && !rank_set_has(set, next)) {
            rank_set_add(set, next);
            add_reachable(set, world, next);
        }
    }
}

static bool waits_in_the_end_for(const struct world *world, int waiter, int rank)
{
    struct rank_set reachable = {0};
    add_reachable(&reachable, world, waiter);
    return rank_set_has(&reachable, rank);
}

/* Returns false if the site was marked already. */
static bool mark(const struct world *world, int rank, shm_offset offset)
{
    struct site site;
    if (!untrusted_read_site(&site, world->segment, offset) || site.may_buffer ||
        pwrite(world->segment->fd, &(uint8_t){true}, 1,
               (off_t)(offset + offsetof(struct site, may_buffer))) != 1)
        return false;
    doorbell_wake(&world->processes[rank].bell);
    return true;
}

static bool mark_send(const struct world *world, int rank, bool only_blocking)
{
    const struct activity *activity = world_activity(world, rank);
    if (!activity || (only_blocking && !strstr(activity->calls[0].name, "Send")))
        return false;
    for (const struct activity_item *send = activity->items;
         send < activity->items + activity->item_count; send++)
        if (send->kind == ITEM_SEND && send->awaited && send->standard && !send->is_foreign &&
            send->bytes <= setting_number(SETTING_EAGER_LIMIT) &&
            waits_in_the_end_for(world, send->peer, rank) && mark(world, rank, send->origin))
            return true;
    return false;
}

/* Only a rank itself knows whether it could leave a collective first, so all get the chance. */
static bool mark_collectives(const struct world *world)
{
    bool has_marked = false;
    for (int rank = 0; rank < world->size; rank++) {
        const struct activity *activity = world_activity(world, rank);
        if (activity && strstr(activity->calls[0].arguments, "root=") &&
            waits_in_the_end_for(world, rank, rank))
            has_marked |= mark(world, rank, activity->calls[0].site);
    }
    return has_marked;
}

bool relief_give(const struct world *world)
{
    if (!world->diagnosis->checking || !findings_may_pass())
        return false;
    for (int pass = 0; pass < 2; pass++)
        for (int rank = 0; rank < world->size; rank++)
            if (mark_send(world, rank, pass == 0))
                return true;
    return mark_collectives(world);
}
