/* Standard input for `--stdin all`: a helper process gives every rank its own copy. */
#pragma once

/* Returns an allocated array with a pipe for each rank to read, or NULL with a refusal. The
 * helper keeps what the slowest rank has not read, so that no rank holds up another. */
int *input_copy_for_all(int size);
