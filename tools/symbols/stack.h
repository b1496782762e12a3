/* Stacks that ranks recorded, with their frames named. Each is looked up once, and lives for good,
 * so two are equal if their addresses are. */
#pragma once

#include "shm/base/map.h"
#include "tools/symbols/module.h"

struct stack {
    struct map_node node;
    int count;
    struct frame *frames; /* from the innermost to main */
    char *place;          /* of stack_own_frame() */
};

/* `text` is meant to have the form that shm/job/site.h describes. Other lines are passed over. */
const struct stack *stack_of(const char *text);

/* For a stack that may begin inside MPI: the procedure that was called if its frame shows, or else
 * an empty string; and the index of the frame that called it, or else 0. */
const char *stack_mpi_procedure(const struct stack *stack);
int stack_mpi_caller(const struct stack *stack);

/* The frame from `first` on that a user would look at first: in their own source rather than an
 * installed library or header. If there is none, a frame with no names. */
const struct frame *stack_own_frame(const struct stack *stack, int first);

struct place {
    char text[256];
};

/* "FILE:LINE", or else "FUNCTION+0xOFFSET", or else "MODULE+0xADDRESS". */
struct place frame_place(const struct frame *frame);

/* "FUNCTION at FILE:LINE", or else the place. */
void frame_print(FILE *out, const struct frame *frame);

/* A line for each frame from `first` on, or for a long run of installed callers. */
void stack_print(FILE *out, const struct stack *stack, int first, int indent);
