#include "lib/network/tally.h"

#include "lib/network/cluster.h"
#include "lib/network/timeline.h"
#include "shm/base/map.h"

#include <stdlib.h>

struct tally {
    struct map_node node;
    int64_t count;
};

/* Those that are not at zero. */
static struct map tallies;

static struct tally *find(uint64_t key)
{
    return MAP_ITEM(map_find(&tallies, number_key(key)), struct tally, node);
}

void tally_add(uint64_t key, int64_t change)
{
    struct tally *tally = find(key);
    if (!tally) {
        tally = allocate_zeroed(1, sizeof *tally);
        map_insert(&tallies, &tally->node, number_key(key));
    }
    tally->count += change;
    if (tally->count == 0) {
        map_remove(&tallies, &tally->node);
        free(tally);
    }
}

static bool is_settled(void *key)
{
    const struct tally *tally = find(*(const uint64_t *)key);
    return !tally || tally->count > 0;
}

void tally_await(uint64_t key)
{
    timeline_await(is_settled, &key);
}

void tally_signal(uint64_t key, int rank)
{
    timeline_post((struct event){.time = cluster_wire(runtime.rank, rank)->latency,
                                 .order = timeline_next_order(),
                                 .since = timeline_now(),
                                 .token = key,
                                 .to = rank,
                                 .stage = EVENT_ARRIVING,
                                 .news = NEWS_SIGNAL});
}

static bool count_signal(const struct event *signal)
{
    tally_add(signal->token, 1);
    return true;
}

void tallies_listen(void)
{
    news_handlers[NEWS_SIGNAL] = count_signal;
}
