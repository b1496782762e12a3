/* Pseudo-terminals, which stand in for the user's terminal so that ranks write to one. */
#pragma once

#include <stdbool.h>

/* Like pipe2() with O_CLOEXEC, but ends[1] is a terminal as large as `model`, and passes bytes on
 * unchanged. Returns false if `model` is no terminal, or the machine cannot spare one. */
bool terminal_open(int model, int ends[2]);

/* Gives the terminal behind `master` the size of `model`. Returns whether that changed it. */
bool terminal_copy_size(int model, int master);

/* Has the event loop call `resized` when the user's terminal may have another size. If that returns
 * true, the ranks get SIGWINCH. */
void terminal_watch_size(bool (*resized)(void));
