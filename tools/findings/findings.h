/* The job's findings. Two of one kind, in the same call and with the same stack, are one. */
#pragma once

#include "tools/findings/finding.h"

/* Reads the settings. Ends the process with a message if a file that they name is of no use. */
void findings_start(void);

/* Takes what a rank sent, and prints what the user has yet to see. `world` is -1 for a process
 * that this launcher did not start. Returns the reply. */
int32_t findings_receive(struct finding_message *message, int world, FILE *out);

/* For what the launcher has found and printed itself. Takes over the finding's text. */
void findings_record(struct finding finding);

/* Adds the repeats that the ranks of a world counted for themselves. */
void findings_add_repeats(const _Atomic int64_t *repeats, int length);

/* Prints the totals and writes the file. `failure` is NULL, or why the job failed. Returns false
 * if the job must fail now: an error was let pass, or the file cannot be written. */
bool findings_finish(const char *failure);

/* All that `mpiexec --finding` does. Returns its exit status. */
int findings_serve_one(int socket);
