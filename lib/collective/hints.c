#include "lib/collective/hints.h"

#include "lib/collective/launch.h"

#include <stdio.h>

struct key {
    char text[64];
};

static struct key key_for(enum coll_kind kind, const char *ending)
{
    struct key key;
    snprintf(key.text, sizeof key.text, "ringmpi_%s_%s", catalog[kind].name, ending);
    return key;
}

static bool can_run(const struct comm *comm, const struct algorithm *algorithm)
{
    return !algorithm->uses_board || comm_suits_board(comm);
}

/* The copy of the policy shares its tuning rules with the original, which is never freed. */
static void force(struct comm *comm, enum coll_kind kind, const struct algorithm *algorithm)
{
    struct coll_cache *cache = coll_cache_of(comm);
    if (!cache->hinted_policy) {
        cache->hinted_policy = allocate(sizeof *cache->hinted_policy);
        *cache->hinted_policy = *cache->selection.policy;
        cache->selection.policy = cache->hinted_policy;
    }
    cache->hinted_policy->kinds[kind].forced =
        algorithm ? algorithm : selection_policy(comm)->kinds[kind].forced;
    cache->hinted_kinds |= 1U << kind;
    cache->shape = key_with(cache->shape, kind, (uintptr_t)algorithm);
}

static void take_hint(struct comm *comm, const struct info *info, enum coll_kind kind)
{
    struct key key = key_for(kind, "algorithm");
    if (info_value_is(info, key.text, CATALOG_DEFAULT))
        force(comm, kind, NULL);
    for (const struct algorithm *const *each = catalog[kind].algorithms; *each; each++)
        if (info_value_is(info, key.text, (*each)->name) && can_run(comm, *each))
            force(comm, kind, *each);
}

void collective_take_hints(struct comm *comm, const struct info *info)
{
    if (!info || comm_is_inter(comm))
        return;
    for (enum coll_kind kind = 0; kind < COLL_KIND_COUNT; kind++)
        take_hint(comm, info, kind);
}

static void report_hint(const struct comm *comm, struct info *info, enum coll_kind kind)
{
    const struct algorithm *forced = comm->coll_cache->hinted_policy->kinds[kind].forced;
    info_set(info, key_for(kind, "algorithm").text, forced ? forced->name : CATALOG_DEFAULT);

    char choices[MPI_MAX_INFO_VAL] = "";
    size_t length = 0;
    for (const struct algorithm *const *each = catalog[kind].algorithms; *each; each++)
        if (can_run(comm, *each))
            length += (size_t)snprintf(choices + length, sizeof choices - length, "%s%s",
                                       length ? "," : "", (*each)->name);
    info_set(info, key_for(kind, "choices").text, choices);
}

void collective_report_hints(const struct comm *comm, struct info *info)
{
    for (enum coll_kind kind = 0; comm->coll_cache && kind < COLL_KIND_COUNT; kind++)
        if (comm->coll_cache->hinted_kinds >> kind & 1)
            report_hint(comm, info, kind);
}
