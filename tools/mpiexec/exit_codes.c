#include "tools/mpiexec/exit_codes.h"

#include "shm/job/job.h"
#include "tools/mpiexec/placement/this_machine.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>

static struct {
    bool has_ended;
    int status;
} ranks[JOB_MAX_RANKS];

void exit_codes_note(int rank, int status)
{
    ranks[rank].has_ended = true;
    ranks[rank].status = status;
}

bool exit_codes_print(int size)
{
    printf("[mpiexec@%s] Exit codes: [%s] ", this_machine_name(), this_machine_name());
    for (int rank = 0; rank < size; rank++)
        printf("%s%d", rank > 0 ? "," : "", ranks[rank].has_ended ? ranks[rank].status : SIGKILL);
    putchar('\n');
    return fflush(stdout) == 0 || errno == EPIPE;
}
