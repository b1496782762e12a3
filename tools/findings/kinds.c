#include "tools/findings/kinds.h"

#include <stddef.h>
#include <strings.h>

const struct kind kinds[] = {
    {"mpi-error", SEVERITY_FATAL, "A call failed, and its error handler ended the job"},
    {"abort", SEVERITY_FATAL, "The program called MPI_Abort"},
    {"crash", SEVERITY_FATAL, "A rank crashed"},
    {"deadlock", SEVERITY_FATAL, "Ranks wait for each other for ever"},
    {"timeout", SEVERITY_FATAL, "The job ran past its time limit"},
    {"failure", SEVERITY_FATAL, "The job failed for another reason, such as a rank's exit status"},
    {"type-mismatch", SEVERITY_ERROR, "Type signatures differ"},
    {"collective-mismatch", SEVERITY_ERROR, "The members of a communicator differ in a collective"},
    {"needs-buffering", SEVERITY_ERROR, "A send or collective only works because of buffering"},
    {"buffer-changed", SEVERITY_ERROR, "A buffer changed before its operation was complete"},
    {"buffer-overlap", SEVERITY_ERROR, "Buffers in use overlap, and one is written"},
    {"buffer-in-use", SEVERITY_ERROR, "The program used a buffer that a pending call owns"},
    {"buffer-freed", SEVERITY_ERROR, "Memory was freed while MPI needs it"},
    {"buffer-size", SEVERITY_ERROR, "A buffer is shorter than its count and datatype say"},
    {"buffer-type", SEVERITY_ERROR, "A buffer's C type does not fit its datatype"},
    {"buffer-sign", SEVERITY_ERROR, "A buffer's C type and its datatype differ in sign"},
    {"unreceived-message", SEVERITY_ERROR, "A message was never received"},
    {"unfinished-request", SEVERITY_ERROR, "A request was never completed"},
    {"rma-conflict", SEVERITY_ERROR, "RMA calls conflict, and nothing orders them"},
    {"window-race", SEVERITY_ERROR, "A load or store of window memory races with an RMA call"},
    {"bad-window", SEVERITY_ERROR, "A window's memory does not exist"},
    {"window-freed", SEVERITY_WARNING, "Memory was freed before the window that it is in"},
    {"leak", SEVERITY_WARNING, "A handle was never freed"},
    {"wildcard-race", SEVERITY_WARNING, "A wildcard receive could have matched another sender"},
    {"window-polling", SEVERITY_WARNING, "Accesses to a window are ordered only by polling it"},
    {"mixed-accumulates", SEVERITY_WARNING, "Concurrent atomic calls mix their operations"},
    {0},
};

const struct kind *kind_named(const char *name)
{
    const struct kind *kind = kinds;
    while (kind->name && strcasecmp(kind->name, name) != 0)
        kind++;
    return kind->name ? kind : NULL;
}
