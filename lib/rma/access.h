/* What an operation does to a target's memory. The origin runs this code on memory that it can
 * reach, and the target runs the same code on its private memory. */
#pragma once

#include "dtype/reduce.h"
#include "lib/rma/control.h"

enum verb { VERB_PUT, VERB_GET, VERB_ACCUMULATE, VERB_SWAP };

/* Holds no pointer, so it may travel. */
struct action {
    uint8_t verb;
    uint8_t op; /* an enum reduce_op: REDUCE_NO_OP for a get, REDUCE_REPLACE for a put or a swap */
    bool fetches; /* the target's old bytes go to the result */
    struct element element;
};

/* An operation that has passed its checks. */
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
    if (action.op == REDUCE_NO_OP)
        return 0;
    /* The new value, and then the one to compare with. */
    return action.verb == VERB_SWAP ? 2 * bytes : bytes;
}

static inline unsigned stripe_of(uintptr_t address)
{
    return address / STRIPE_BYTES % STRIPE_COUNT;
}

static inline int64_t stripes_beyond_first(uintptr_t address, int64_t bytes)
{
    return (int64_t)((address % STRIPE_BYTES + (uint64_t)bytes - 1) / STRIPE_BYTES);
}

/* For one run of bytes on every side. Hold its stripes. `kernel` is the op's, if that has one. */
static ALWAYS_INLINE void action_apply(struct action action, reduce_kernel *kernel, char *target,
                                       const char *operand, char *result, size_t bytes)
{
    if (action.fetches)
        copy_bytes(result, target, bytes);
    if (kernel)
        kernel(target, operand, target, (uint32_t)bytes / action.element.bytes);
    else if (action.verb == VERB_SWAP ? memcmp(target, operand + bytes, bytes) == 0
                                      : action.op == REDUCE_REPLACE)
        copy_bytes(target, operand, bytes);
}

/* What to do next, and the stripes that it takes. */
struct access_piece {
    int64_t bytes;
    unsigned stripes;
};

struct access_piece access_next_piece(const struct access *access, int64_t most_bytes);
void access_advance(struct access *access, int64_t bytes);

/* Atomic, unless it is a put or a get. `control` is the target's. */
void access_perform_piece(const struct access *access, struct access_piece piece,
                          struct control *control);

/* Does all that is left. */
void access_perform(struct access *access, struct control *control);
