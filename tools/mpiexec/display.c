#include "tools/mpiexec/display.h"

#include "tools/mpiexec/placement/this_machine.h"
#include "tools/mpiexec/plan/nodes.h"
#include "tools/mpiexec/reading/refusal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void finish_with_cpus(const cpu_set_t *cpus)
{
    const char *separator = " ";
    fputs(CPU_COUNT(cpus) > 1 ? "CPUs" : "CPU", stderr);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, cpus))
            continue;
        int first = cpu;
        while (cpu + 1 < CPU_SETSIZE && CPU_ISSET(cpu + 1, cpus))
            cpu++;
        fprintf(stderr, cpu == first ? "%s%d" : "%s%d-%d", separator, first, cpu);
        separator = ",";
    }
    fputc('\n', stderr);
}

static void print_parts(enum level level)
{
    struct parts parts = topology_parts(level);
    for (int i = 0; i < parts.count; i++) {
        fprintf(stderr, "%s: %s %d has ", program_invocation_short_name, level_name(level), i);
        finish_with_cpus(&parts.cpus[i]);
    }
    free(parts.cpus);
}

static void print_rank(const struct plan *plan, const struct program *program, int rank,
                       const char *host)
{
    cpu_set_t cpus = plan->bindings ? plan->bindings[rank] : topology_allowed_cpus();
    fprintf(stderr, "%s: rank %d ", program_invocation_short_name, rank);
    if (plan->display.map)
        fprintf(stderr, "(%s) on %s ", program->command.items[0], host);
    fputs(plan->bindings ? "is bound to " : "is not bound, and may use ", stderr);
    finish_with_cpus(&cpus);
}

static void print_ranks(const struct plan *plan)
{
    const struct application *application = &plan->application;
    uint16_t node_of_rank[JOB_MAX_RANKS] = {0};
    int node_count = nodes_assign(plan, (int)application_size(application), node_of_rank);
    for (int appnum = 0, rank = 0; appnum < application->program_count; appnum++) {
        for (int i = 0; i < application->programs[appnum].count; i++, rank++) {
            char *host = nodes_name(node_count, node_of_rank[rank]);
            print_rank(plan, &application->programs[appnum], rank, host);
            free(host);
        }
    }
}

static bool write_pid(const char *path)
{
    int fd = strcmp(path, "-") == 0   ? dup(STDOUT_FILENO)
             : strcmp(path, "+") == 0 ? dup(STDERR_FILENO)
                                      : open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    bool is_written = fd >= 0 && dprintf(fd, "%d\n", getpid()) > 0;
    return (is_written && close(fd) == 0) ||
           refuse_with(EXIT_FAILURE, "--report-pid cannot write %s: %s", path, strerror(errno));
}

bool display_plan(const struct plan *plan)
{
    static const enum level shown_levels[] = {LEVEL_PACKAGE, LEVEL_NUMA, LEVEL_L3, LEVEL_CORE};
    const char *name = program_invocation_short_name;
    if (plan->display.allocation)
        fprintf(stderr, "%s: host %s has slots=%d\n", name, this_machine_name(), plan_slots(plan));
    for (size_t i = 0; plan->display.topology && i < ARRAY_LENGTH(shown_levels); i++)
        print_parts(shown_levels[i]);
    if (plan->display.bindings || plan->display.map)
        print_ranks(plan);
    if (plan->display.transport)
        fprintf(stderr, "%s: all ranks communicate through shared memory\n", name);
    return !plan->pid_file || write_pid(plan->pid_file);
}
