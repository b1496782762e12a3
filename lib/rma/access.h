/* What an operation does to a target's memory. The origin runs this code on memory that it can
 * reach, and the target runs the same code on its private memory. */
#pragma once

#include "dtype/reduce.h"
#include "lib/rma/control.h"

enum verb { VERB_PUT, VERB_GET, VERB_ACCUMULATE, VERB_SWAP };

/* Holds no pointer, so it may travel. */
struct action {
    uint8_t verb;
    uint8_t op;      /* an enum reduce_op */
    bool fetches;    /* the target's old bytes go to the result */
    uint8_t stripes; /* a bit for each guard to hold */
    struct element element;
};

/* An operation that has passed its checks. Performing a piece of it moves the cursors on. */
struct access {
    struct action action;
    struct cursor target, operand, result;
    int64_t bytes;    /* still to do */
    uintptr_t lowest; /* the target's address of the first byte of `span` */
    int64_t span;     /* the bytes from the lowest that it touches to the highest */
};

/* How much of the operand goes with `bytes` of the target. */
static inline int64_t action_operand_bytes(struct action action, int64_t bytes)
{
    if (action.verb == VERB_GET || (action.verb == VERB_ACCUMULATE && action.op == REDUCE_NO_OP))
        return 0;
    /* The new value, and then the one to compare with. */
    return action.verb == VERB_SWAP ? 2 * bytes : bytes;
}

static inline void swap_if_equal(char *value, const char *operands, size_t bytes)
{
    if (memcmp(value, operands + bytes, bytes) == 0)
        memcpy(value, operands, bytes);
}

static inline unsigned stripe_of(uintptr_t address)
{
    return address / STRIPE_BYTES % STRIPE_COUNT;
}

/* Decides how many bytes to do next, at most `limit`, and which stripes that takes. */
int64_t access_plan_piece(struct access *access, int64_t limit);

/* Does the next `bytes`, atomically unless it is a put or a get. `control` is the target's. */
void access_perform_piece(struct access *access, struct control *control, int64_t bytes);

/* Does all that is left. */
void access_perform(struct access *access, struct control *control);
