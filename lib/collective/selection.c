#include "lib/collective/selection.h"

#include "lib/process/agreement.h"
#include "lib/process/runtime.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SECONDS_FOR_FIRST_RANK = 10 };

static struct policy job_policy;

/* All ranks see the same mistake. The job ends when rank 0 has told of it, so the others hold
 * back, and speak only if their environment turns out to be their own. */
static _Noreturn void refuse(enum setting_id id, const char *mistake)
{
    if (runtime.rank != 0)
        sleep(SECONDS_FOR_FIRST_RANK);
    die("%s=%s: %s", settings[id].name, setting_text(id), mistake);
}

static void follow_tuning_file(void)
{
    const char *path = setting_text(SETTING_TUNING_FILE);
    char *own_rules = NULL;
    const char *mistake = *path ? policy_read_tuning(path, &own_rules) : NULL;
    if (!mistake) {
        const char *rules = agree_on(SETTING_TUNING_FILE, own_rules ? own_rules : "");
        mistake = *rules ? policy_parse_tuning(&job_policy, rules, strlen(rules)) : NULL;
    }
    if (mistake)
        refuse(SETTING_TUNING_FILE, mistake);
    free(own_rules);
}

void selection_read_policy(void)
{
    const char *mistake = policy_force(&job_policy, setting_text(SETTING_ALGORITHM));
    if (mistake)
        refuse(SETTING_ALGORITHM, mistake);
    follow_tuning_file();
}

struct selection selection_for(const struct comm *comm)
{
    /* Ranks must pick alike, and another job may have other settings and other cores. */
    static const struct policy built_in;
    if (comm_spans_jobs(comm))
        return (struct selection){&built_in, OWN_CORES};

    int64_t cores = setting_number(SETTING_CORES);
    bool crowded = runtime.size > (cores ? cores : runtime.job->cpu_count);
    return (struct selection){&job_policy, crowded ? SHARED_CORES : OWN_CORES};
}
