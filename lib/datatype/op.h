/* Reduction operations. */
#pragma once

#include "dtype/reduce.h"
#include "lib/datatype/datatype.h"

struct op {
    struct object object;
    enum reduce_op kind;
    bool commutative;
    const char *name; /* of a predefined one, such as "MPI_SUM" */

    any_function *function;
    bool is_fortran;
    bool is_large; /* `function` takes an MPI_Count */
};

/* MPI_ERR_OP unless `op` can reduce `datatype` in a collective. A predefined operation also takes
 * a derived type that is made of one basic type. */
int op_check_reduction(const struct op *op, const struct datatype *datatype);

/* The same for RMA, which allows MPI_REPLACE and MPI_NO_OP but no user operation. */
int op_check_accumulate(const struct op *op, const struct datatype *datatype);

/* The kernel for the type's packed elements, each of `type->element.bytes`. It is NULL for a user
 * operation, MPI_REPLACE, MPI_NO_OP, a type with no data, and a pair that fails the checks. */
static inline reduce_kernel *op_kernel(const struct op *op, const struct dtype *type)
{
    return reduce_kernel_for(op->kind, type->element);
}

/* inout = in OP inout, for any checked pair. Both hold `count` elements laid out by `datatype`. */
void op_apply(const struct op *op, struct datatype *datatype, const void *in, void *inout,
              int64_t count);

void ops_predefine(void);
