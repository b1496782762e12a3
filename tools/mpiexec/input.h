/* Standard input for several readers: all ranks under `--stdin all`, or the runs of one job. It is
 * read only as far as the fastest reader has room, and kept for the others. */
#pragma once

/* Returns an allocated array with a pipe for each rank to read, or NULL with a refusal. A helper
 * process fills them, so that no rank holds up another. */
int *input_copy_for_all(int size);

/* The steps of one run. Begin, fork, and take the input in the child. The parent feeds it from its
 * start, each time until `wake_fd` can be read, and ends when the child has. */
void input_repeat_begin(void);
void input_repeat_take(void);
void input_repeat_feed_until(int wake_fd);
void input_repeat_end(void);
