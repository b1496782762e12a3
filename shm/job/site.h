/* Where a program calls MPI, in a form that means the same to every process and outlives it. Ranks
 * record addresses, and the tools find their names.
 *
 * A stack is text, with a line for each frame from the innermost on:
 *     MODULE+0xADDRESS         an instruction, at the address that the linker gave it
 *     +0xADDRESS               the same, in the module of the line before
 *     FILE\tLINE\tFUNCTION     a line of a script
 * MODULE is the path of an executable or library, or ? for memory that belongs to none. */
#pragma once

#include "shm/segment.h"

enum { NAME_BYTES = 48, STACK_BYTES = 4 * KIB };

/* In the segment, a site ends with the NUL of its stack. */
struct site {
    shm_offset self, next;
    /* Totals for a trace. They include the calls that its log had no room for. */
    int64_t calls, nanoseconds, waiting, bytes;
    uint8_t may_buffer; /* see lib/check/buffering.h */
    char call[NAME_BYTES];
    char stack[STACK_BYTES];
};
