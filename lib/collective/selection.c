#include "lib/collective/selection.h"

#include "lib/runtime/runtime.h"
#include "shm/settings.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SECONDS_FOR_FIRST_RANK = 10 };

/* There is one for each pair of values that the two settings have had. */
static struct known_policy {
    struct known_policy *next;
    char *forced, *path;
    struct policy policy;
} * known_policies;

/* All ranks see the same mistake. The job ends when rank 0 has told of it, so the others hold
 * back, and speak only if their environment turns out to be their own. */
static _Noreturn void refuse(enum setting_id id, const char *mistake)
{
    if (runtime.rank != 0)
        sleep(SECONDS_FOR_FIRST_RANK);
    die("%s=%s: %s", settings[id].name, setting_text(id), mistake);
}

static struct known_policy *read_policy(const char *forced, const char *path)
{
    struct known_policy *known = allocate(sizeof *known);
    *known = (struct known_policy){
        .next = known_policies, .forced = copy_string(forced), .path = copy_string(path)};
    known_policies = known;
    const char *mistake = policy_force(&known->policy, forced);
    if (mistake)
        refuse(SETTING_ALGORITHM, mistake);
    mistake = *path ? policy_read_tuning(&known->policy, path) : NULL;
    if (mistake)
        refuse(SETTING_TUNING_FILE, mistake);
    return known;
}

static const struct policy *current_policy(void)
{
    const char *forced = setting_text(SETTING_ALGORITHM), *path = setting_text(SETTING_TUNING_FILE);
    for (struct known_policy *known = known_policies; known; known = known->next)
        if (strcmp(known->forced, forced) == 0 && strcmp(known->path, path) == 0)
            return &known->policy;
    return &read_policy(forced, path)->policy;
}

struct selection selection_for(const struct comm *comm)
{
    /* Ranks must pick alike, and another job may have other settings and other cores. */
    static const struct policy built_in;
    if (comm_spans_jobs(comm))
        return (struct selection){&built_in, OWN_CORES};

    int64_t cores = setting_number(SETTING_CORES);
    bool crowded = runtime.size > (cores ? cores : runtime.job->cpu_count);
    return (struct selection){current_policy(), crowded ? SHARED_CORES : OWN_CORES};
}

static int check_settings(void)
{
    current_policy();
    return MPI_SUCCESS;
}

AT_LOAD static void register_hooks(void)
{
    runtime_on(RUNTIME_ATTACHED, check_settings);
}
