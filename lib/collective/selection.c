#include "lib/collective/selection.h"

#include "lib/process/agreement.h"
#include "lib/process/peer.h"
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

/* Ranks must pick alike, and another job may have other settings and other cores. */
const struct policy *selection_policy(const struct comm *comm)
{
    static const struct policy built_in;
    return comm_spans_jobs(comm) ? &built_in : &job_policy;
}

/* They come from where mpiexec started the ranks, which all know alike, and not from where the
 * ranks are now. */
static uint16_t *domains_of(const struct comm *comm)
{
    struct peer *const *members = comm->group->members;
    int near = 1;
    while (near < comm->size &&
           job_ranks_are_near(runtime.job, members[0]->rank, members[near]->rank))
        near++;
    uint16_t *domains = near < comm->size ? allocate((size_t)comm->size * sizeof *domains) : NULL;
    for (int rank = 0; domains && rank < comm->size; rank++)
        domains[rank] = runtime.job->domain_of_rank[members[rank]->rank];
    return domains;
}

struct selection selection_for(const struct comm *comm)
{
    if (comm_spans_jobs(comm))
        return (struct selection){selection_policy(comm), NEAR_CORES, NULL, false};
    if (setting_has_network())
        return (struct selection){&job_policy, NEAR_CORES, NULL, true};
    int64_t assumed = setting_number(SETTING_CORES);
    uint16_t *domains = domains_of(comm);
    enum cores cores = cores_for(runtime.size, assumed ? assumed : runtime.job->cpu_count, domains);
    return (struct selection){&job_policy, cores, domains, false};
}
