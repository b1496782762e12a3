/* Asks binutils' addr2line for files and lines. One process serves all questions about a module,
 * so that its debug information is read once. */
#pragma once

#include "tools/symbols/module.h"

#include <sys/types.h>

/* All zeros is one that does not run. */
struct addr2line {
    pid_t pid;
    FILE *answers;
};

/* Returns false with errno set. */
bool addr2line_start(struct addr2line *tool, const char *module);
void addr2line_stop(struct addr2line *tool);

/* Fills in the symbols, files and lines. Returns the number of frames, or 0 if it has no line. */
int addr2line_ask(struct addr2line *tool, uint64_t address, struct frame frames[MAX_INLINED]);
