#include "coll/choice/policy.h"

#include <stdlib.h>
#include <string.h>

static char *force_pair(struct policy *policy, char *pair)
{
    char *algorithm = strchr(pair, '=');
    if (!algorithm)
        return format_string("'%.40s' is not COLLECTIVE=NAME\n"
                             "  Write, for example, allreduce=doubling,bcast=binomial.",
                             pair);
    *algorithm++ = '\0';
    enum coll_kind kind;
    char *mistake = catalog_find_kind(pair, &kind);
    return mistake ? mistake : catalog_find_algorithm(kind, algorithm, &policy->kinds[kind].forced);
}

char *policy_force(struct policy *policy, const char *pairs)
{
    char *copy = copy_string(pairs), *rest = copy, *mistake = NULL;
    for (char *pair; !mistake && (pair = strsep(&rest, ", \t\r\n"));)
        if (*pair)
            mistake = force_pair(policy, pair);
    free(copy);
    return mistake;
}

void policy_free(struct policy *policy)
{
    for (int kind = 0; kind < COLL_KIND_COUNT; kind++)
        free(policy->kinds[kind].rules);
    *policy = (struct policy){0};
}

/* What the user asked for, or NULL. */
static const struct algorithm *wish_of(const struct policy *policy, const struct coll_args *args)
{
    const struct kind_policy *kind = &policy->kinds[args->kind];
    if (kind->forced)
        return kind->forced;
    for (int i = 0; i < kind->rule_count; i++)
        if (kind->rules[i].ranks <= args->size && kind->rules[i].bytes <= args->bytes)
            return kind->rules[i].algorithm;
    return NULL;
}

const struct algorithm *policy_choose(const struct policy *policy, const struct coll_args *args,
                                      enum cores cores, bool has_board)
{
    has_board &= args->size <= COLL_BOARD_MAX_RANKS;
    const struct algorithm *wish = wish_of(policy, args);
    if (wish && (has_board || !wish->uses_board))
        return wish;
    for (const struct preference *each = catalog[args->kind].preferences;; each++)
        if ((each->cores & cores) && args->size >= each->fewest_ranks &&
            args->bytes <= each->most_bytes && (has_board || !each->algorithm->uses_board))
            return each->algorithm;
}
