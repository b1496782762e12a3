/* A finding is what a rank has to tell the user: an error, a warning or its own crash.
 *
 * The rank connects to its launcher, sends one message and waits for the reply. The launcher names
 * the places and prints the report, wherever the rank's own output goes. A process that has no
 * launcher runs `mpiexec --finding SOCKET` for the one message. */
#pragma once

#include "shm/job/site.h"
#include "shm/settings/settings.h"

#define FINDING_FLAG "--finding"

/* Two kinds only ask for something: to explain the entry of the environment that is their text, and
 * to hold back the reply until the user has attached a debugger. */
#define SETTING_MISTAKE "setting"
#define HOLD_REQUEST "hold"

/* In a finding's text, these enclose a stack that the launcher replaces with its place. */
#define PLACE_OPEN "\001"
#define PLACE_CLOSE "\002"

enum { FINDING_TAG = 'F', FINDING_TEXT_BYTES = 3 * STACK_BYTES };

struct finding_message {
    char tag;
    int32_t rank;   /* -1 before MPI starts */
    int32_t signal; /* of a crash, and otherwise 0 */
    uint64_t job_id;
    char kind[NAME_BYTES]; /* as tools/findings/kinds.c lists them */
    struct site site;
    char text[FINDING_TEXT_BYTES]; /* a headline, and then indented lines */
};

/* The reply is an int32_t: the finding's number in the job, or this. */
enum { FINDING_ENDS_JOB = -1 };

/* Whether the job may go on after an error. */
static inline bool findings_may_pass(void)
{
    return setting_number(SETTING_KEEP_GOING) || *setting_text(SETTING_SUPPRESS);
}
