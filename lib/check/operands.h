/* The buffers that a call reads and writes on this rank, whatever its kind. */
#pragma once

#include "lib/check/visit.h"
#include "lib/inspect/sides.h"

enum { MAX_OPERANDS = 3 };

struct operand {
    struct side side;
    bool is_written;
};

struct operands {
    int count;
    struct operand items[MAX_OPERANDS];
};

/* Leaves out those with a bad argument, which the call itself will report. */
struct operands operands_of(const struct visit *visit);

/* Starts with only `side` set. */
struct block_walk {
    const struct side *side;
    int index;
    int64_t elements_before;
};

/* Gives the next block that holds data. Returns false at the end. */
bool block_walk_next(struct block_walk *walk, struct buffer *block);
