/* What a rank or the launcher has found, with its places named. */
#pragma once

#include "shm/job/finding.h"
#include "tools/findings/kinds.h"
#include "tools/symbols/stack.h"

struct finding {
    const struct kind *kind;
    int world, rank;       /* `rank` is -1 before MPI starts */
    char call[NAME_BYTES]; /* empty outside MPI */
    int signal;
    char *text; /* a headline, and then indented lines */
    const struct stack *stack;
};

/* Makes a message fit to use, whatever its sender has put in it. The caller frees `text`. */
struct finding finding_read(struct finding_message *message, int world);

void finding_print(FILE *out, const struct finding *finding);
