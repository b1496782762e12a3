#include "lib/datatype/op.h"

#include "impl/op.h"
#include "lib/object/checks.h"

#include <stdlib.h>

#define PREDEFINE(suffix) predefine(REDUCE_##suffix, "MPI_" #suffix, MPI_##suffix)

static void predefine(enum reduce_op kind, const char *name, MPI_Op handle)
{
    static struct op ops[REDUCE_USER];
    ops[kind] = (struct op){.kind = kind, .commutative = kind < REDUCE_KERNEL_COUNT, .name = name};
    object_predefine(&ops[kind].object, OBJECT_OP, HANDLE_BITS(handle));
}

void ops_predefine(void)
{
    PREDEFINE(SUM);
    PREDEFINE(PROD);
    PREDEFINE(MIN);
    PREDEFINE(MAX);
    PREDEFINE(LAND);
    PREDEFINE(LOR);
    PREDEFINE(LXOR);
    PREDEFINE(BAND);
    PREDEFINE(BOR);
    PREDEFINE(BXOR);
    PREDEFINE(MINLOC);
    PREDEFINE(MAXLOC);
    PREDEFINE(REPLACE);
    PREDEFINE(NO_OP);
}

static int check_kernel(const struct op *op, const struct dtype *type)
{
    if (likely(op_kernel(op, type)) || (type->size == 0 && !type->name))
        return MPI_SUCCESS;
    if (!type->basic)
        return fail(MPI_ERR_OP,
                    "%s does not apply to a datatype that mixes basic types\n"
                    "  Define the operation with MPI_Op_create.",
                    op->name);
    bool needs_pair = op->kind == REDUCE_MINLOC || op->kind == REDUCE_MAXLOC;
    return fail(MPI_ERR_OP, "%s does not apply to %s%s", op->name, type->basic->name,
                needs_pair ? "\n  It takes a value with an index, such as MPI_DOUBLE_INT." : "");
}

int op_check_reduction(const struct op *op, const struct datatype *datatype)
{
    if (op->kind == REDUCE_REPLACE || op->kind == REDUCE_NO_OP)
        return fail(MPI_ERR_OP, "%s is only for one-sided operations", op->name);
    return op->kind == REDUCE_USER ? MPI_SUCCESS : check_kernel(op, datatype->type);
}

int op_check_accumulate(const struct op *op, const struct datatype *datatype)
{
    if (op->kind == REDUCE_USER)
        return fail(MPI_ERR_OP, "one-sided operations take only a predefined op");
    return op->kind < REDUCE_KERNEL_COUNT ? check_kernel(op, datatype->type) : MPI_SUCCESS;
}

static void apply_user_function(const struct op *op, struct datatype *datatype, struct buffer in,
                                struct buffer inout)
{
    intptr_t handle =
        handle_for_callback(OBJECT_DATATYPE, object_handle(&datatype->object), op->is_fortran);
    int holds = lock_suspend();
    for (int64_t done = 0; done < in.count;) {
        int64_t count = min64(in.count - done, op->is_large ? INT64_MAX : INT_MAX);
        void *left = buffer_slice(in, done, count).base;
        void *right = buffer_slice(inout, done, count).base;
        MPI_Datatype type = (MPI_Datatype)handle;
        if (op->is_large)
            ((MPI_User_function_c *)op->function)(left, right, &(MPI_Count){count}, &type);
        else
            ((MPI_User_function *)op->function)(left, right, &(int){(int)count}, &type);
        done += count;
    }
    lock_resume(holds);
}

static void apply_kernel(reduce_kernel *kernel, struct buffer in, struct buffer inout)
{
    struct cursor left;
    struct cursor right;
    cursor_open(&left, in);
    cursor_open(&right, inout);
    int holds = lock_suspend_if_long(buffer_bytes(in));
    cursor_reduce(&right, &left, buffer_bytes(in), kernel, in.type->element.bytes);
    lock_resume(holds);
}

void op_apply(const struct op *op, struct datatype *datatype, const void *in, void *inout,
              int64_t count)
{
    struct buffer left = buffer_of(in, count, datatype);
    struct buffer right = buffer_of(inout, count, datatype);
    if (op->kind == REDUCE_USER)
        apply_user_function(op, datatype, left, right);
    else if (op->kind == REDUCE_REPLACE)
        buffer_copy(right, left);
    else if (op->kind != REDUCE_NO_OP && buffer_bytes(left) > 0)
        apply_kernel(op_kernel(op, datatype->type), left, right);
}

static void destroy_op(struct object *object)
{
    free(object);
}

static int create_op(any_function *function, int commute, bool is_large, struct op **op)
{
    if (!function)
        return reject_null(MPI_ERR_ARG, "user_fn");
    *op = allocate(sizeof **op);
    **op = (struct op){.kind = REDUCE_USER,
                       .commutative = commute != 0,
                       .function = function,
                       .is_fortran = call_is_from_fortran(),
                       .is_large = is_large};
    object_init(&(*op)->object, OBJECT_OP, destroy_op);
    return MPI_SUCCESS;
}

int impl_op_create(MPI_User_function *user_fn, int commute, struct op **op)
{
    return create_op((any_function *)user_fn, commute, false, op);
}

int impl_op_create_c(MPI_User_function_c *user_fn, int commute, struct op **op)
{
    return create_op((any_function *)user_fn, commute, true, op);
}

int impl_op_free(struct op **op)
{
    if ((*op)->object.predefined)
        return fail(MPI_ERR_OP, "%s is predefined and cannot be freed", (*op)->name);
    object_retire_handle(&(*op)->object);
    object_release(&(*op)->object);
    *op = NULL;
    return MPI_SUCCESS;
}

int impl_op_commutative(struct op *op, int *commute)
{
    *commute = op->commutative;
    return MPI_SUCCESS;
}

int impl_reduce_local(const void *inbuf, void *inoutbuf, int64_t count, struct datatype *datatype,
                      struct op *op)
{
    int error = check_buffer(inbuf, count, datatype, "inbuf");
    if (!error && op->kind < REDUCE_KERNEL_COUNT)
        error = check_kernel(op, datatype->type);
    if (error)
        return error;
    if (inbuf == inoutbuf && inbuf != MPI_BOTTOM && count > 0 && !tolerates_openmpi_habits())
        return fail(MPI_ERR_BUFFER, "inbuf and inoutbuf are the same buffer");
    op_apply(op, datatype, inbuf, inoutbuf, count);
    return MPI_SUCCESS;
}
