/* Reads the values of --map-by and --bind-to, in Open MPI's and MPICH's forms. */
#include "tools/mpiexec/placement.h"

#include "shm/job.h"
#include "tools/mpiexec/refusal.h"
#include "tools/mpiexec/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const struct {
    const char *name;
    enum level level;
} levels[] = {
    {"none", LEVEL_NONE},       {"hwthread", LEVEL_THREAD}, {"core", LEVEL_CORE},
    {"l1cache", LEVEL_L1},      {"l2cache", LEVEL_L2},      {"l3cache", LEVEL_L3},
    {"numa", LEVEL_NUMA},       {"socket", LEVEL_PACKAGE},  {"package", LEVEL_PACKAGE},
    {"node", LEVEL_MACHINE},    {"slot", LEVEL_MACHINE},    {"board", LEVEL_MACHINE},
    {"machine", LEVEL_MACHINE}, {"seq", LEVEL_MACHINE},     {"rr", LEVEL_THREAD},
};

static const char *const idle_modifiers[] = {
    "oversubscribe", "nooversubscribe",  "span",        "hwtcpus",  "corecpus",     "inherit",
    "noinherit",     "overload-allowed", "no-overload", "overload", "if-supported",
};

static bool read_level(const char *word, enum level *level)
{
    for (size_t i = 0; word && i < ARRAY_LENGTH(levels); i++) {
        if (strcasecmp(word, levels[i].name) == 0) {
            *level = levels[i].level;
            return true;
        }
    }
    return refuse("'%s' is none of hwthread, core, l1cache, l2cache, l3cache, numa, socket, node "
                  "and none",
                  word ? word : "");
}

static bool read_modifier(struct placement *placement, const char *word)
{
    for (size_t i = 0; i < ARRAY_LENGTH(idle_modifiers); i++)
        if (strcasecmp(word, idle_modifiers[i]) == 0)
            return true;
    const char *width = strncasecmp(word, "pe=", 3) == 0 ? word + 3 : word;
    return text_to_number(width, 1, CPU_SETSIZE, &placement->units_per_rank) ||
           refuse("'%s' is not a modifier such as PE=2 or OVERSUBSCRIBE", word);
}

static bool read_modifiers(struct placement *placement, char *rest)
{
    for (char *word; (word = strsep(&rest, ":,"));)
        if (*word && !read_modifier(placement, word))
            return false;
    return true;
}

static bool read_map(struct placement *placement, char *rest)
{
    char *word = strsep(&rest, ":");
    if (strcasecmp(word, "ppr") == 0) {
        word = strsep(&rest, ":");
        if (!word || !text_to_number(word, 1, JOB_MAX_RANKS, &placement->ranks_per_domain))
            return refuse("ppr needs a number of ranks from 1 to %d, as in ppr:2:socket",
                          JOB_MAX_RANKS);
        word = strsep(&rest, ":");
    }
    bool only_modifiers = word && !*word;
    return (only_modifiers || read_level(word, &placement->domain)) &&
           read_modifiers(placement, rest);
}

static bool read_listed_cpus(struct placement *placement, char *rest)
{
    struct parts machine = topology_parts(LEVEL_MACHINE);
    cpu_set_t allowed = *machine.cpus;
    free(machine.cpus);
    for (char *word; (word = strsep(&rest, ","));) {
        int cpu;
        if (!text_to_number(word, 0, CPU_SETSIZE - 1, &cpu) || !CPU_ISSET(cpu, &allowed))
            return refuse("'%s' is not a CPU that this job may use", word);
        size_t bytes = (size_t)(placement->listed_count + 1) * sizeof cpu;
        placement->listed_cpus = reallocate(placement->listed_cpus, bytes);
        placement->listed_cpus[placement->listed_count++] = cpu;
    }
    return true;
}

static bool read_binding(struct placement *placement, char *rest)
{
    char *word = strsep(&rest, ":");
    if (strcasecmp(word, "user") == 0 && rest)
        return read_listed_cpus(placement, rest);
    if (*word && !read_level(word, &placement->unit))
        return false;
    placement->never_bind = *word && placement->unit == LEVEL_NONE;
    return read_modifiers(placement, rest);
}

bool placement_read_map(struct placement *placement, const char *text)
{
    char *copy = copy_string(text);
    bool accepted = read_map(placement, copy);
    free(copy);
    return accepted || refuse("--map-by %s: %s", text, refusal_text());
}

bool placement_read_binding(struct placement *placement, const char *text)
{
    char *copy = copy_string(text);
    bool accepted = read_binding(placement, copy);
    free(copy);
    return accepted || refuse("--bind-to %s: %s", text, refusal_text());
}
