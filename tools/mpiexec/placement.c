#include "tools/mpiexec/placement.h"

#include "shm/base.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

int placement_domain_count(const struct placement *placement)
{
    struct parts domains = topology_parts(placement->domain);
    free(domains.cpus);
    return domains.count;
}

static bool overlap(const cpu_set_t *one, const cpu_set_t *other)
{
    cpu_set_t both;
    CPU_AND(&both, one, other);
    return CPU_COUNT(&both) > 0;
}

/* Adds the domain's unit number `index`, counting round and round. */
static void add_unit(cpu_set_t *binding, const cpu_set_t *domain, struct parts units, int index)
{
    int inside = 0;
    for (int i = 0; i < units.count; i++)
        inside += overlap(&units.cpus[i], domain);
    if (inside == 0) {
        CPU_OR(binding, binding, domain);
        return;
    }
    index %= inside;
    for (int i = 0; i < units.count; i++)
        if (overlap(&units.cpus[i], domain) && index-- == 0)
            CPU_OR(binding, binding, &units.cpus[i]);
}

static enum level unit_level(const struct placement *placement)
{
    if (placement->unit != LEVEL_NONE)
        return placement->unit;
    if (placement->units_per_rank)
        return placement->domain == LEVEL_THREAD ? LEVEL_THREAD : LEVEL_CORE;
    return placement->domain == LEVEL_MACHINE ? LEVEL_NONE : placement->domain;
}

static void deal_out(const struct placement *placement, cpu_set_t *bindings, int size)
{
    int width = placement->units_per_rank ? placement->units_per_rank : 1;
    int in_a_row = placement->ranks_per_domain ? placement->ranks_per_domain : 1;
    bool outgrows_domain = width > 1 && placement->domain <= unit_level(placement);
    struct parts domains = topology_parts(outgrows_domain ? LEVEL_MACHINE : placement->domain);
    struct parts units = topology_parts(unit_level(placement));

    for (int rank = 0; rank < size; rank++) {
        int turn = rank / in_a_row;
        int place = turn / domains.count * in_a_row + rank % in_a_row;
        for (int i = 0; i < width; i++)
            add_unit(&bindings[rank], &domains.cpus[turn % domains.count], units,
                     place * width + i);
    }
    free(domains.cpus);
    free(units.cpus);
}

cpu_set_t *placement_assign(const struct placement *placement, int size)
{
    if (placement->never_bind || (unit_level(placement) == LEVEL_NONE && !placement->listed_count))
        return NULL;
    cpu_set_t *bindings = allocate_zeroed((size_t)size, sizeof *bindings);
    if (!placement->listed_count)
        deal_out(placement, bindings, size);
    for (int rank = 0; placement->listed_count && rank < size; rank++)
        CPU_SET(placement->listed_cpus[rank % placement->listed_count], &bindings[rank]);
    return bindings;
}

static void print_ranges(const cpu_set_t *cpus)
{
    const char *separator = "";
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, cpus))
            continue;
        int first = cpu;
        while (cpu + 1 < CPU_SETSIZE && CPU_ISSET(cpu + 1, cpus))
            cpu++;
        fprintf(stderr, cpu == first ? "%s%d" : "%s%d-%d", separator, first, cpu);
        separator = ",";
    }
}

void placement_report(const cpu_set_t *bindings, int size)
{
    struct parts machine = topology_parts(LEVEL_MACHINE);
    for (int rank = 0; rank < size; rank++) {
        const cpu_set_t *cpus = bindings ? &bindings[rank] : machine.cpus;
        fprintf(stderr, "%s: rank %d is %s CPU%s ", program_invocation_short_name, rank,
                bindings ? "bound to" : "not bound, and may use", CPU_COUNT(cpus) > 1 ? "s" : "");
        print_ranges(cpus);
        fputc('\n', stderr);
    }
    free(machine.cpus);
}
