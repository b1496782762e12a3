#include "tools/explore/search.h"

#include <stdlib.h>

enum { HABITUAL_RUN, ROOT_RUN };

/* Stands among the options of a node for all of them. */
#define EVERY_OPTION INT32_MIN

struct branch {
    int64_t parent; /* has the departures before this one */
    struct departure departure;
    uint64_t node; /* a hash of the steps that must lead up to it */
};

static void add_branch(struct search *search, struct branch branch)
{
    if (search->count == search->limit) {
        search->exceeds_limit = true;
        return;
    }
    if (search->count == search->room) {
        search->room = 2 * search->room + 1;
        search->branches = reallocate(search->branches, (size_t)search->room * sizeof branch);
    }
    search->branches[search->count++] = branch;
}

void search_start(struct search *search, int64_t limit)
{
    *search = (struct search){.limit = limit};
    add_branch(search, (struct branch){0});
    add_branch(search, (struct branch){0});
}

struct script search_script(const struct search *search, int64_t index)
{
    struct script script = {.keeps_habits = index == HABITUAL_RUN};
    for (int64_t at = index; at > ROOT_RUN; at = search->branches[at].parent)
        script.count++;
    script.departures = allocate((script.count + 1) * sizeof *script.departures);
    struct departure *next = script.departures + script.count;
    for (int64_t at = index; at > ROOT_RUN; at = search->branches[at].parent)
        *--next = search->branches[at].departure;
    return script;
}

static struct map_key key_of(uint64_t node, int32_t option)
{
    return number_key(mix64(node + (uint64_t)option));
}

static bool is_taken(const struct search *search, uint64_t node, int32_t option)
{
    return map_find(&search->taken, key_of(node, option)) != NULL;
}

static void take(struct search *search, uint64_t node, int32_t option)
{
    if (!is_taken(search, node, option))
        map_insert(&search->taken, allocate(sizeof(struct map_node)), key_of(node, option));
}

/* Allocated, with one for each step. */
static uint64_t *nodes_of(const struct run *run)
{
    uint64_t *nodes = allocate((run->step_count + 1) * sizeof *nodes);
    uint64_t path = 0;
    for (uint32_t i = 0; i < run->step_count; i++) {
        nodes[i] = mix64(path + run->steps[i].situation);
        path = key_of(nodes[i], run->steps[i].option).number;
    }
    return nodes;
}

static int64_t branch_before(const struct search *search, int64_t index, uint32_t step)
{
    while (index > ROOT_RUN && search->branches[index].departure.step >= step)
        index = search->branches[index].parent;
    return index;
}

static int compare_departures(const void *first, const void *second)
{
    const struct departure *left = first;
    const struct departure *right = second;
    if (left->step != right->step)
        return left->step < right->step ? -1 : 1;
    return (left->option > right->option) - (left->option < right->option);
}

/* A stutter's options are those of the poll that repeats it. Ranks log options in any order. */
static void add_options(struct search *search, int64_t index, struct run *run,
                        const uint64_t *nodes)
{
    qsort(run->others, run->other_count, sizeof *run->others, compare_departures);
    for (uint32_t i = 0; i < run->other_count && !search->exceeds_limit; i++) {
        struct departure other = run->others[i];
        uint64_t node = nodes[other.step];
        if (run->steps[other.step].is_stutter)
            take(search, node, EVERY_OPTION);
        take(search, node, run->steps[other.step].option);
        if (is_taken(search, node, EVERY_OPTION) || is_taken(search, node, other.option))
            continue;
        take(search, node, other.option);
        add_branch(search, (struct branch){branch_before(search, index, other.step), other, node});
    }
}

bool search_learn(struct search *search, int64_t index, struct run *run)
{
    if (index == HABITUAL_RUN)
        return true;
    struct branch branch = search->branches[index];
    uint64_t *nodes = nodes_of(run);
    uint32_t step = branch.departure.step;
    bool has_repeated = index == ROOT_RUN || (step < run->step_count && nodes[step] == branch.node);
    if (has_repeated)
        add_options(search, index, run, nodes);
    free(nodes);
    return has_repeated;
}
