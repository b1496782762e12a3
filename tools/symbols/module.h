/* Finds the names of instructions in an executable or library. */
#pragma once

#include "shm/base/base.h"

/* One function's part of a stack. Its strings are safe to print, and live for good. */
struct frame {
    const char *module;   /* empty for memory that belongs to none, and for a script */
    const char *function; /* as the source names it; empty without symbols */
    const char *file;     /* empty without debug information */
    int line;
    uint64_t address;
    uint64_t offset; /* from the function's start, in a frame with no line */
};

enum { MAX_INLINED = 32 };

/* Gives the frames of an instruction: those that were inlined, and last the function that holds
 * them. Returns how many there are, which is at least one. */
int module_look_up(const char *path, uint64_t address, struct frame frames[MAX_INLINED]);

/* Ends the processes that look lines up. They start again when they are needed. */
void modules_release(void);

/* A line that says what to install, the first time that this is called after a look-up lacked it.
 * Otherwise an empty string. */
const char *modules_advice(void);

/* RingMPI's own libraries, and the C library. */
bool module_is_mpi(const char *path);
bool module_is_libc(const char *path);
