/* The job's findings. Two of one kind, in the same call and with the same stack, are one. */
#pragma once

#include "tools/findings/finding.h"

/* Takes over the finding's text, and prints what the user has yet to see. Returns the reply. */
int32_t findings_add(struct finding finding, FILE *out);

/* All that `mpiexec --finding` does. Returns its exit status. */
int findings_serve_one(int socket);
