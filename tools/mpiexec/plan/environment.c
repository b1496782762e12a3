#include "tools/mpiexec/plan/environment.h"

#include "shm/settings/settings.h"
#include "tools/mpiexec/plan/nodes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* PMIX_RANK is left out, because MPICH takes it for a sign of a PMIx server. */
static const char *const rank_names[] = {"RINGMPI_RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK", NULL};
static const char *const size_names[] = {"RINGMPI_SIZE", "OMPI_COMM_WORLD_SIZE", "PMI_SIZE",
                                         "OMPI_WORLD_SIZE", NULL};
static const char *const local_rank_names[] = {
    "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_NODE_RANK", "MPI_LOCALRANKID", NULL};
static const char *const local_size_names[] = {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS",
                                               "OMPI_WORLD_LOCAL_SIZE", NULL};

static const char *const enclosing_job_prefixes[] = {
    JOB_VARIABLE, "PMI_FD=", "PMI_PORT=", "PMIX_NAMESPACE=", "PMIX_RANK=",
};

/* `name` may go on with "=VALUE". */
static char **find(const struct words *environment, const char *name)
{
    size_t length = strcspn(name, "=");
    for (int i = 0; i < environment->count; i++) {
        char *entry = environment->items[i];
        if (*entry == *name && strncmp(entry, name, length) == 0 && entry[length] == '=')
            return &environment->items[i];
    }
    return NULL;
}

const char *environment_get(const struct words *environment, const char *name)
{
    char **entry = find(environment, name);
    return entry ? *entry + strlen(name) + 1 : NULL;
}

void environment_set(struct words *environment, char *assignment)
{
    char **entry = find(environment, assignment);
    if (!entry) {
        words_take(environment, assignment);
        return;
    }
    free(*entry);
    *entry = assignment;
}

static void unset(struct words *environment, const char *name)
{
    char **entry = find(environment, name);
    if (!entry)
        return;
    free(*entry);
    *entry = environment->items[--environment->count];
    environment->items[environment->count] = NULL;
}

void environment_set_all(struct words *environment, const struct words *assignments)
{
    for (int i = 0; i < assignments->count; i++) {
        if (strchr(assignments->items[i], '='))
            environment_set(environment, copy_string(assignments->items[i]));
        else
            unset(environment, assignments->items[i]);
    }
}

void environment_prepend(struct words *environment, const char *name, const char *entry)
{
    const char *old = environment_get(environment, name);
    size_t length = strlen(entry);
    if (!old || !*old)
        environment_set(environment, format_string("%s=%s", name, entry));
    else if (strncmp(old, entry, length) != 0 || (old[length] && old[length] != ':'))
        environment_set(environment, format_string("%s=%s:%s", name, entry, old));
}

bool environment_is_of_enclosing_job(const char *entry)
{
    for (size_t i = 0; i < ARRAY_LENGTH(enclosing_job_prefixes); i++)
        if (strncmp(entry, enclosing_job_prefixes[i], strlen(enclosing_job_prefixes[i])) == 0)
            return true;
    return false;
}

void environment_inherit(struct words *environment, char *const *inherited)
{
    for (; inherited && *inherited; inherited++)
        if (!environment_is_of_enclosing_job(*inherited))
            words_add(environment, *inherited);
}

void environment_unbuffer(struct words *environment)
{
    static const char *const defaults[] = {"GFORTRAN_UNBUFFERED_PRECONNECTED=y",
                                           "PYTHONUNBUFFERED=1"};
    for (size_t i = 0; i < ARRAY_LENGTH(defaults); i++)
        if (!find(environment, defaults[i]))
            words_add(environment, defaults[i]);
}

void environment_describe_application(struct words *environment,
                                      const struct application *application, int appnum)
{
    char counts[JOB_MAX_RANKS * sizeof " 1024"] = "";
    char firsts[sizeof counts] = "";
    char *count_end = counts;
    char *first_end = firsts;
    for (int i = 0, first = 0; i < application->program_count;
         first += application->programs[i++].count) {
        count_end += sprintf(count_end, "%s%d", i > 0 ? " " : "", application->programs[i].count);
        first_end += sprintf(first_end, "%s%d", i > 0 ? " " : "", first);
    }
    environment_set(environment, format_string("OMPI_APP_CTX_NUM_PROCS=%s", counts));
    environment_set(environment, format_string("OMPI_FIRST_RANKS=%s", firsts));
    environment_set(environment, format_string("OMPI_NUM_APP_CTX=%d", application->program_count));
    environment_set(environment, format_string("OMPI_MCA_orte_app_num=%d", appnum));
}

static void set_numbers(struct words *environment, const char *const *names, int number)
{
    for (; *names; names++)
        environment_set(environment, format_string("%s=%d", *names, number));
}

/* How many of the ranks below `end` are on the node. */
static int count_on_node(const struct job *job, int node, int end)
{
    int count = 0;
    for (int rank = 0; rank < end; rank++)
        count += job->node_of_rank[rank] == node;
    return count;
}

static void describe_node(struct words *environment, const struct job *job, int rank)
{
    int node = job->node_of_rank[rank];
    set_numbers(environment, local_rank_names, count_on_node(job, node, rank));
    set_numbers(environment, local_size_names, count_on_node(job, node, job->size));
    char *name = nodes_name(job->node_count, node);
    environment_set(environment, format_string("PMI_HOSTNAME=%s", name));
    environment_set(environment, format_string("PMIX_HOSTNAME=%s", name));
    free(name);
}

void environment_identify(struct words *environment, const struct job *job, int rank)
{
    set_numbers(environment, rank_names, rank);
    set_numbers(environment, size_names, job->size);
    describe_node(environment, job, rank);
    environment_set(environment, format_string("OMPI_UNIVERSE_SIZE=%d",
                                               setting_universe_size(job->size, job->cpu_count)));
    environment_set(environment, format_string(JOB_VARIABLE "=%d:%d:%" PRIx64 ":%d",
                                               job->launcher_pid, job->creator_fd, job->id, rank));
}
