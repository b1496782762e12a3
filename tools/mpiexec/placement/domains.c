#include "tools/mpiexec/placement/domains.h"

#include "shm/os/cpus.h"
#include "shm/settings/settings.h"

/* The domain of each CPU that the job may use, in rising order. */
struct cpu_row {
    int count;
    uint16_t domains[JOB_MAX_CPUS];
};

/* Those that share its L3 cache, or else its socket, or else the machine. */
static struct cpu_set cpus_near(int cpu, struct cpu_set allowed)
{
    struct cpu_set near = cpus_sharing(cpu, HARDWARE_L3_CACHE);
    if (!cpu_set_has(&near, cpu))
        near = cpus_sharing(cpu, HARDWARE_PACKAGE);
    return cpu_set_has(&near, cpu) ? cpu_set_within(near, &allowed) : allowed;
}

/* Domain 0 is the launcher's, so that small jobs do not all gather in one. */
static void ask_kernel(struct job *job, struct cpu_row *row)
{
    struct cpu_set allowed = cpus_allowed(), seen = {0};
    int first = (int)max64(cpu_current(), 0);
    for (int step = 0, domain = 0; step < JOB_MAX_CPUS; step++) {
        int cpu = (first + step) % JOB_MAX_CPUS;
        if (!cpu_set_has(&allowed, cpu) || cpu_set_has(&seen, cpu))
            continue;
        struct cpu_set near = cpus_near(cpu, allowed);
        for (int other = 0; other < JOB_MAX_CPUS; other++)
            if (cpu_set_has(&near, other) && !cpu_set_has(&seen, other))
                row->domains[row->count++] = job->domain_of_cpu[other] = (uint16_t)domain;
        for (int word = 0; word < CPU_SET_WORDS; word++)
            seen.words[word] |= near.words[word];
        domain++;
    }
}

/* Cuts the CPUs into equal domains, and makes up more CPUs if there are too few for that. */
static void assume(struct job *job, struct cpu_row *row, int domain_count)
{
    struct cpu_set allowed = cpus_allowed();
    int cpu_count = cpu_set_count(&allowed);
    row->count = (int)max64(cpu_count, domain_count);
    for (int i = 0; i < row->count; i++)
        row->domains[i] = (uint16_t)(i * domain_count / row->count);
    for (int cpu = 0, i = 0; cpu < JOB_MAX_CPUS; cpu++)
        if (cpu_set_has(&allowed, cpu))
            job->domain_of_cpu[cpu] = row->domains[i++ * row->count / cpu_count];
}

/* Ranks spread evenly and in order, which gives the job all caches and memory channels. Where CPUs
 * are to spare they go in pairs, so that each has a near neighbour. */
static int domain_in_turn(const struct cpu_row *row, int rank, int size)
{
    int partner = row->count > size ? rank % 2 : 0;
    return row->domains[(rank - partner) * row->count / size + partner];
}

static int first_cpu(const cpu_set_t *cpus)
{
    int cpu = 0;
    while (cpu < JOB_MAX_CPUS - 1 && !CPU_ISSET(cpu, cpus))
        cpu++;
    return cpu;
}

void domains_record(struct job *job, const cpu_set_t *bindings)
{
    struct cpu_row row = {0};
    int assumed_count = (int)setting_number(SETTING_CACHE_DOMAINS);
    if (assumed_count > 0)
        assume(job, &row, assumed_count);
    else if (job->size > 1)
        ask_kernel(job, &row);
    struct cpu_set allowed = cpus_allowed();
    for (int rank = 0; rank < job->size; rank++) {
        bool is_bound = bindings && CPU_COUNT(&bindings[rank]) < cpu_set_count(&allowed);
        job->domain_of_rank[rank] = is_bound ? job->domain_of_cpu[first_cpu(&bindings[rank])]
                                             : (uint16_t)domain_in_turn(&row, rank, job->size);
    }
}
