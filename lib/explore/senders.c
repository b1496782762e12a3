#include "lib/explore/senders.h"

#include "lib/explore/log.h"
#include "lib/p2p/queues.h"

struct past_match {
    struct list link;
    uint32_t step;
    struct envelope pattern;
    uint64_t order;
    cause_count number; /* once it is seen */
    struct rank_set known_sources;
};

static struct list unseen = LIST_INITIALIZER(unseen);

/* In the order of their numbers. */
static struct list seen = LIST_INITIALIZER(seen);

/* For each source, the last of `seen` up to which all know of it, or NULL. */
static const struct list *settled[JOB_MAX_RANKS];

static struct past_match *match_at(const struct list *link)
{
    return CONTAINER_OF(link, struct past_match, link);
}

struct past_match *senders_remember(uint32_t step, struct envelope pattern, uint64_t order)
{
    struct past_match *match = allocate(sizeof *match);
    *match = (struct past_match){.step = step, .pattern = pattern, .order = order};
    list_append(&unseen, &match->link);
    return match;
}

void senders_pass_over(struct past_match *match, int source)
{
    if (source >= 0 && source < JOB_MAX_RANKS)
        rank_set_add(&match->known_sources, source);
}

void senders_note_seen(struct past_match *match)
{
    match->number = causes_count_choice();
    list_remove(&match->link);
    list_append(&seen, &match->link);
}

static void offer(struct past_match *match, struct envelope message, uint64_t order)
{
    if (order <= match->order || !pattern_matches(match->pattern, message) ||
        rank_set_has(&match->known_sources, message.source))
        return;
    rank_set_add(&match->known_sources, message.source);
    log_option(match->step, message.source);
}

static const struct list *last_settled(int source)
{
    const struct list *last = settled[source] ? settled[source] : &seen;
    while (last->next != &seen && rank_set_has(&match_at(last->next)->known_sources, source))
        last = last->next;
    return settled[source] = last;
}

void senders_consider(struct envelope message, const cause_count *causes, uint64_t order)
{
    if (message.source < 0 || message.source >= JOB_MAX_RANKS)
        return;
    LIST_FOR_EACH (link, &unseen)
        offer(match_at(link), message, order);
    const struct list *end = last_settled(message.source);
    for (const struct list *link = seen.previous;
         link != end && !causes_include(causes, match_at(link)->number); link = link->previous)
        offer(match_at(link), message, order);
}
