#include "tools/mpiexec/rank_findings.h"

#include "shm/job/slot.h"
#include "shm/os/self.h"
#include "tools/mpiexec/hold.h"
#include "tools/mpiexec/output.h"
#include "tools/symbols/gdb.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

static bool offers_debugger;

void rank_findings_start(const struct plan *plan)
{
    offers_debugger = plan->debugs_failure;
}

static const struct rank *find_rank(uint64_t world_id, int number)
{
    FOR_EACH_RANK (rank)
        if (rank->world->id == world_id && rank->number == number)
            return rank;
    return NULL;
}

void rank_findings_offer_debugger(uint64_t world_id, int rank)
{
    const struct rank *failed = offers_debugger ? find_rank(world_id, rank) : NULL;
    int pid = failed ? slot_holder(&failed->world->segment, rank) : 0;
    if (pid <= 0)
        return;
    offers_debugger = false;
    fprintf(stderr, "%s: starting gdb on rank %d. The job ends when you quit it.\n", program_name(),
            rank);
    if (!gdb_attach(pid))
        fprintf(stderr, "%s: cannot run gdb: %s\n", program_name(), strerror(errno));
}

void rank_findings_answer(struct finding_message *message, int connection)
{
    if (strncmp(message->kind, HOLD_REQUEST, sizeof message->kind) == 0) {
        const struct rank *rank = find_rank(message->job_id, message->rank);
        if (rank)
            hold_rank(rank, connection);
        return;
    }
    char *report;
    int32_t reply = diagnose_finding(message, &report);
    if (report[0])
        output_say(report);
    free(report);
    if (reply == FINDING_ENDS_JOB)
        rank_findings_offer_debugger(message->job_id, message->rank);
    send(connection, &reply, sizeof reply, MSG_NOSIGNAL);
}
