#include "tools/mpiexec/placement/placement.h"

#include "shm/job/job.h"
#include "tools/mpiexec/placement/cpu_list.h"
#include "tools/mpiexec/placement/rank_file.h"
#include "tools/mpiexec/reading/refusal.h"

#include <stdlib.h>

/* The cores that the job keeps to, in the order of its list. */
static bool choose_cores(const struct placement *placement, struct parts *chosen)
{
    enum level level = placement_cpu_level(placement);
    struct parts all = topology_parts(level);
    bool accepted = cpu_list_choose(placement->cpu_list, all, level, chosen);
    free(all.cpus);
    return accepted || refuse("the CPU list %s: %s", placement->cpu_list, refusal_text());
}

/* `cores` has none unless the job keeps to a list. */
static struct parts usable_parts(enum level level, struct parts cores)
{
    struct parts all = topology_parts(level);
    if (cores.count == 0)
        return all;
    cpu_set_t usable = parts_union(cores);
    struct parts parts = parts_within(all, &usable);
    free(all.cpus);
    return parts;
}

static bool count_in_rank_file(const struct placement *placement, int *count)
{
    struct rank_file file;
    bool accepted = rank_file_read(&file, placement, JOB_MAX_RANKS);
    *count = file.rank_count;
    rank_file_free(&file);
    return accepted;
}

bool placement_count_ranks(const struct placement *placement, int *count)
{
    if (placement->follows_rank_file)
        return count_in_rank_file(placement, count);
    struct parts cores = {0};
    bool accepted = !placement->cpu_list || choose_cores(placement, &cores);
    *count = cores.count / (placement->units_per_rank ? placement->units_per_rank : 1);
    if (accepted && placement->ranks_per_domain) {
        struct parts domains = usable_parts(placement->domain, cores);
        *count = placement->ranks_per_domain * domains.count;
        free(domains.cpus);
    }
    free(cores.cpus);
    return accepted;
}

/* Adds the domain's unit number `index`, counting round and round. */
static void add_unit(cpu_set_t *binding, const cpu_set_t *domain, struct parts units, int index)
{
    int inside = 0;
    for (int i = 0; i < units.count; i++)
        inside += cpus_overlap(&units.cpus[i], domain);
    if (inside == 0) {
        CPU_OR(binding, binding, domain);
        return;
    }
    index %= inside;
    for (int i = 0; i < units.count; i++)
        if (cpus_overlap(&units.cpus[i], domain) && index-- == 0)
            CPU_OR(binding, binding, &units.cpus[i]);
}

static enum level unit_level(const struct placement *placement)
{
    if (placement->unit != LEVEL_NONE)
        return placement->unit;
    if (placement->units_per_rank)
        return placement->domain == LEVEL_THREAD ? LEVEL_THREAD : placement_cpu_level(placement);
    return placement->domain == LEVEL_MACHINE ? LEVEL_NONE : placement->domain;
}

/* Where one rank goes: its domain, and how many came there before it. */
struct spot {
    int domain, place;
};

static int compare_spots(const void *left, const void *right, void *order)
{
    const struct spot *one = left;
    const struct spot *other = right;
    int by_domain = one->domain - other->domain;
    int by_place = one->place - other->place;
    if (*(enum rank_order *)order == ORDER_FILL)
        return by_domain ? by_domain : by_place;
    return by_place ? by_place : by_domain;
}

static void deal_spots(const struct placement *placement, int domain_count, struct spot *spots,
                       int size)
{
    int in_a_row = placement->ranks_per_domain ? placement->ranks_per_domain : 1;
    for (int rank = 0; rank < size; rank++) {
        int turn = rank / in_a_row;
        spots[rank] =
            (struct spot){turn % domain_count, turn / domain_count * in_a_row + rank % in_a_row};
    }
    enum rank_order order = placement->order;
    if (order != ORDER_AS_DEALT)
        qsort_r(spots, (size_t)size, sizeof *spots, compare_spots, &order);
}

void placement_deal_nodes(const struct placement *placement, int node_count, int in_a_row, int size,
                          uint16_t *node_of_rank)
{
    struct placement over_nodes = {.ranks_per_domain = in_a_row};
    if (placement->node_ranking != NODES_UNSTATED)
        over_nodes.order = placement->node_ranking == NODES_IN_TURN ? ORDER_SPAN : ORDER_FILL;
    else if (!in_a_row && placement->node_mapping != NODES_IN_TURN)
        over_nodes.order = ORDER_FILL;
    struct spot spots[JOB_MAX_RANKS];
    deal_spots(&over_nodes, node_count, spots, size);
    for (int rank = 0; rank < size; rank++)
        node_of_rank[rank] = (uint16_t)spots[rank].domain;
}

static void deal_out(const struct placement *placement, struct parts cores, cpu_set_t *bindings,
                     int size)
{
    int width = placement->units_per_rank ? placement->units_per_rank : 1;
    bool outgrows_domain = width > 1 && placement->domain <= unit_level(placement);
    struct parts domains = usable_parts(outgrows_domain ? LEVEL_MACHINE : placement->domain, cores);
    struct parts units = usable_parts(unit_level(placement), cores);
    struct spot spots[JOB_MAX_RANKS];
    deal_spots(placement, domains.count, spots, size);

    for (int rank = 0; rank < size; rank++)
        for (int i = 0; i < min64(width, units.count); i++)
            add_unit(&bindings[rank], &domains.cpus[spots[rank].domain], units,
                     spots[rank].place * width + i);
    free(domains.cpus);
    free(units.cpus);
}

static void follow_list(struct parts list, int width, cpu_set_t *bindings, int size)
{
    for (int rank = 0; rank < size; rank++)
        for (int i = 0; i < width; i++)
            CPU_OR(&bindings[rank], &bindings[rank], &list.cpus[(rank * width + i) % list.count]);
}

static bool follow_rank_file(const struct placement *placement, cpu_set_t *bindings, int size)
{
    struct rank_file file;
    bool accepted = rank_file_read(&file, placement, size);
    for (int rank = 0; accepted && rank < size; rank++) {
        bindings[rank] = file.bindings[rank];
        accepted =
            CPU_COUNT(&bindings[rank]) > 0 ||
            refuse("%s has no line for rank %d. Add one, such as `rank %d=localhost slot=0`.",
                   placement->file, rank, rank);
    }
    rank_file_free(&file);
    return accepted;
}

static bool bind_ranks(const struct placement *placement, cpu_set_t *bindings, int size)
{
    if (placement->follows_rank_file)
        return follow_rank_file(placement, bindings, size);
    if (placement->listed.count > 0) {
        follow_list(placement->listed, 1, bindings, size);
        return true;
    }
    struct parts cores = {0};
    bool accepted = !placement->cpu_list || choose_cores(placement, &cores);
    if (accepted && placement->never_bind)
        deal_out(&(struct placement){0}, cores, bindings, size);
    else if (accepted && placement->follows_list && cores.count > 0)
        follow_list(cores, (int)max64(placement->units_per_rank, 1), bindings, size);
    else if (accepted)
        deal_out(placement, cores, bindings, size);
    free(cores.cpus);
    return accepted;
}

bool placement_assign(const struct placement *placement, int size, cpu_set_t **bindings)
{
    bool binds = unit_level(placement) != LEVEL_NONE || placement->listed.count > 0 ||
                 placement->follows_rank_file;
    *bindings = NULL;
    if (!placement->cpu_list && (placement->never_bind || !binds))
        return true;
    *bindings = allocate_zeroed((size_t)size, sizeof **bindings);
    return bind_ranks(placement, *bindings, size);
}

void placement_confine(const struct placement *placement)
{
    struct parts cores = {0};
    if (placement->cpu_list && choose_cores(placement, &cores)) {
        cpu_set_t usable = parts_union(cores);
        sched_setaffinity(0, sizeof usable, &usable);
    }
    free(cores.cpus);
}

void placement_free(struct placement *placement)
{
    free(placement->cpu_list);
    free(placement->file);
    free(placement->listed.cpus);
}
