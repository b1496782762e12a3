/* An operation together with the datatype that it works on. */
#pragma once

#include "lib/datatype/op.h"

/* Partial results are this short so that they stay in the first-level cache. */
enum { PARTIAL_BYTES = 4 * KIB };

struct reducer {
    struct op *op; /* NULL if the collective is no reduction */
    struct datatype *datatype;
    reduce_kernel *kernel; /* for packed elements; NULL for a user's operation */
};

static inline struct reducer reducer_for(struct op *op, struct datatype *datatype)
{
    return (struct reducer){op, datatype, op_kernel(op, datatype->type)};
}

/* How to reduce operands that are runs of bytes. */
struct folding {
    struct reducer reducer;
    int64_t unit_bytes;    /* of what the operation counts */
    int64_t partial_bytes; /* whole units */
    char *partials;        /* one more than the tree of the operands has levels */
    const char **operands;
};

void fold_many(const struct folding *folding, int operand_count, char *target, int64_t unit_count);

/* Reduces two or more operands in the order of coll/order.h. One of them may be `target`. */
static inline void fold(const struct folding *folding, int operand_count, char *target,
                        int64_t unit_count)
{
    if (operand_count == 2 && folding->reducer.kernel)
        folding->reducer.kernel(target, folding->operands[0], folding->operands[1], unit_count);
    else
        fold_many(folding, operand_count, target, unit_count);
}
