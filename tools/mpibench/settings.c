#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "settings.h"

#include "race.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { MOST_PREFIXES = 12 };

/* How the names of an MPI's variables start. Launchers set many more, which say nothing of speed
 * and may hold a job's keys. */
static const struct variables {
    const char *library;
    const char *prefixes[MOST_PREFIXES];
} variables[] = {
    {"", {"LD_PRELOAD="}},
    {"RingMPI", {"RINGMPI_"}},
    {"Open MPI",
     {"OMPI_MCA_btl", "OMPI_MCA_coll", "OMPI_MCA_mpi_yield", "OMPI_MCA_mtl",
      "OMPI_MCA_op=", "OMPI_MCA_op_", "OMPI_MCA_osc", "OMPI_MCA_pml", "OMPI_MCA_smsc", "UCX_"}},
    {"MPICH", {"MPIR_CVAR_", "MPICH_", "UCX_", "FI_PROVIDER="}},
    {"Intel",
     {"I_MPI_ADJUST", "I_MPI_ASYNC", "I_MPI_FABRICS", "I_MPI_SHM", "I_MPI_SPIN", "I_MPI_THREAD",
      "I_MPI_TUNING", "I_MPI_WAIT", "MPIR_CVAR_", "FI_PROVIDER="}},
};

/* These match a prefix, but only a launcher or a compiler wrapper cares for them. */
static const char *const not_settings[] = {
    "RINGMPI_JOB",
    "RINGMPI_RANK=",
    "RINGMPI_SIZE=",
    "RINGMPI_CC=",
    "RINGMPI_CXX=",
    "RINGMPI_FC=",
    "RINGMPI_CHECKED_BUILD=",
    "MPICH_CC=",
    "MPICH_CXX=",
    "MPICH_FC=",
    "MPIR_CVAR_CH3_INTERFACE_HOSTNAME=",
};

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool starts_with_any(const char *text, const char *const *prefixes, int count)
{
    for (int i = 0; i < count && prefixes[i]; i++)
        if (starts_with(text, prefixes[i]))
            return true;
    return false;
}

static bool is_setting(const char *variable, const char *library)
{
    for (int i = 0; i < LENGTH(variables); i++)
        if (starts_with(library, variables[i].library) &&
            starts_with_any(variable, variables[i].prefixes, MOST_PREFIXES))
            return !starts_with_any(variable, not_settings, LENGTH(not_settings));
    return false;
}

static int compare_words(const void *first, const void *second)
{
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

static const char *describe_variables(const char *library)
{
    struct words found = {0};
    for (char **variable = environ; *variable; variable++)
        if (is_setting(*variable, library))
            words_add(&found, is_plain_text(*variable) ? *variable : tidy_line(*variable));
    if (found.count > 1)
        qsort(found.items, (size_t)found.count, sizeof *found.items, compare_words);
    const char *text = "";
    for (int i = 0; i < found.count; i++)
        text = join_texts(text, "; ", found.items[i]);
    free(found.items);
    return text;
}

/* Shows binding, whichever launcher or `taskset` did it. */
static const char *describe_affinity(void)
{
    cpu_set_t set;
    int online = (int)sysconf(_SC_NPROCESSORS_ONLN);
    int cpus = sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : online;
    MPI_Allreduce(MPI_IN_PLACE, &cpus, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    return cpus < online ? format_text("cpus_per_rank=%d", cpus) : NULL;
}

const char *describe_settings(const struct options *options, const char *library)
{
    const char *text = describe_affinity();
    if (options->uses_alloc_mem)
        text = join_texts(text, "; ", "alloc_mem=on");
    if (info_value(MPI_INFO_ENV, "ringmpi_trace"))
        text = join_texts(text, "; ", "trace=on");
    text = join_texts(text, "; ", describe_variables(library));
    /* A very long text may have been cut inside a character. */
    return is_plain_text(text) ? text : tidy_line(text);
}

const char *forced_algorithm(const struct benchmark *benchmark, const char *library)
{
    const char *setting = getenv("RINGMPI_ALGORITHM"), *forced = NULL;
    if (!setting || !benchmark->collective || !starts_with(library, "RingMPI"))
        return NULL;
    for (char *rest = format_text("%s", setting), *item; (item = strsep(&rest, ", \t\r\n"));) {
        const char *collective = strsep(&item, "=");
        if (item && strcasecmp(collective, race_collective(benchmark)) == 0)
            forced = lower(item);
    }
    return forced && strcmp(forced, DEFAULT_ALGORITHM) != 0 ? forced : NULL;
}
