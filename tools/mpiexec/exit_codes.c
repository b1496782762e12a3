#include "tools/mpiexec/exit_codes.h"

#include "tools/mpiexec/outcome.h"
#include "tools/mpiexec/this_machine.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static struct {
    bool has_ended;
    int status;
} ranks[JOB_MAX_RANKS];

void exit_codes_note(int rank, int status)
{
    ranks[rank].has_ended = true;
    ranks[rank].status = status;
}

void exit_codes_print(int size)
{
    printf("[mpiexec@%s] Exit codes: [%s] ", this_machine_name(), this_machine_name());
    for (int rank = 0; rank < size; rank++)
        printf("%s%d", rank > 0 ? "," : "", ranks[rank].has_ended ? ranks[rank].status : SIGKILL);
    putchar('\n');
    if (fflush(stdout) != 0 && errno != EPIPE)
        outcome_fail(EXIT_FAILURE, format_string("cannot write output: %s", strerror(errno)));
}
