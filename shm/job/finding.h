/* A finding is what a rank has to tell the user: an error, a warning or its own crash.
 *
 * The rank connects to its launcher, sends one message and waits for the reply. The launcher names
 * the places and prints the report, wherever the rank's own output goes. A process that has no
 * launcher runs `mpiexec --finding SOCKET` for the one message. */
#pragma once

#include "shm/job/site.h"

#define FINDING_FLAG "--finding"

/* The kind of a finding whose text is an entry of the environment that the launcher explains. */
#define SETTING_MISTAKE "setting"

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
