#include "coll/policy.h"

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

const struct algorithm *policy_wish(const struct policy *policy, const struct coll_args *args)
{
    const struct kind_policy *kind = &policy->kinds[args->kind];
    if (kind->forced)
        return kind->forced;
    for (int i = 0; i < kind->rule_count; i++)
        if (kind->rules[i].ranks <= args->size && kind->rules[i].bytes <= args->bytes)
            return kind->rules[i].algorithm;
    return NULL;
}
