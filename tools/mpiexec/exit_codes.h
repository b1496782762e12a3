/* The line of -print-all-exitcodes, in the form that scripts for MPICH read. */
#pragma once

#include <stdbool.h>

/* Call with the status from wait() when a rank of the first world has ended. */
void exit_codes_note(int rank, int status);

/* A rank that was not noted was killed along with the job. Returns false with errno set. */
bool exit_codes_print(int size);
