/* How mpiexec deals ranks out over the caches of a made-up machine. */
#include "tools/mpiexec/placement/domains.c" /* NOLINT(bugprone-suspicious-include) */
#include "test/unit/unit.h"

#include <string.h>

/* Two sockets with two L3 caches each, which two cores share. CPU n + 8 is the twin of CPU n. */
enum { CPUS = 16, CORES = 8 };

static struct {
    uint64_t allowed;
    int current;
    bool has_l3;
} machine = {(1 << CPUS) - 1, 0, true};

struct cpu_set cpus_allowed(void)
{
    return (struct cpu_set){{machine.allowed}};
}

int cpu_current(void)
{
    return machine.current;
}

struct cpu_set cpus_sharing(int cpu, enum hardware_level level)
{
    int cores = level == HARDWARE_PACKAGE ? 4 : 2;
    struct cpu_set near = {0};
    for (int other = 0; other < CPUS && (machine.has_l3 || level == HARDWARE_PACKAGE); other++)
        if (other % CORES / cores == cpu % CORES / cores)
            cpu_set_add(&near, other);
    return near;
}

/* Each rank's domain is a digit. Returns the job, which the caller frees. */
static struct job *expect_domains(const char *digits, const cpu_set_t *bindings)
{
    struct job *job = allocate_zeroed(1, sizeof *job);
    job->size = (int)strlen(digits);
    domains_record(job, bindings);
    for (int rank = 0; rank < job->size; rank++)
        ck_assert_int_eq(job->domain_of_rank[rank], digits[rank] - '0');
    return job;
}

START_TEST(unbound_ranks_spread_in_order)
{
    const char *const cases[] = {
        "00", "002", "0022", "00112233", "0000111122223333", "00000111112222233333"};
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++)
        free(expect_domains(cases[i], NULL));
}
END_TEST

START_TEST(only_allowed_cpus_count_and_the_launchers_come_first)
{
    machine.allowed = 0x303 | 0x30;
    machine.current = 5;
    struct job *job = expect_domains("001111", NULL);
    ck_assert_int_eq(job->domain_of_cpu[4], 0);
    ck_assert_int_eq(job->domain_of_cpu[9], 1);
    free(job);
}
END_TEST

START_TEST(sockets_stand_in_for_caches)
{
    machine.has_l3 = false;
    free(expect_domains("00001111", NULL));
}
END_TEST

START_TEST(bound_ranks_have_the_domains_of_their_cpus)
{
    const int cpus[] = {7, 0, 10, 8};
    cpu_set_t bindings[ARRAY_LENGTH(cpus)] = {0};
    for (size_t rank = 0; rank < ARRAY_LENGTH(cpus); rank++)
        CPU_SET(cpus[rank], &bindings[rank]);
    free(expect_domains("3010", bindings));
}
END_TEST

UNIT_MAIN(unbound_ranks_spread_in_order, only_allowed_cpus_count_and_the_launchers_come_first,
          sockets_stand_in_for_caches, bound_ranks_have_the_domains_of_their_cpus)
