/* The atomic operations. */
#include "impl/rma.h"
#include "lib/datatype/op.h"
#include "lib/object/checks.h"
#include "lib/rma/operation.h"
#include "lib/rma/quick_operations.h"

enum { WIDEST_INTEGER = 16 };

struct checked_pair checked_pair;

static bool is_predefined(const struct dtype *type)
{
    return type->basic == type;
}

static int check_op(const struct op *op, const struct datatype *datatype)
{
    int error = op_check_accumulate(op, datatype);
    if (!error && is_predefined(datatype->type))
        checked_pair = (struct checked_pair){op, datatype->type, op_kernel(op, datatype->type)};
    return error;
}

static int check_same_elements(struct buffer operand, struct buffer target)
{
    if (operand.count == 0 || operand.type->size == 0 || target.type->size == 0)
        return MPI_SUCCESS;
    const struct dtype *ours = operand.type->basic;
    const struct dtype *theirs = target.type->basic;
    if (ours && ours->element.format == theirs->element.format)
        return MPI_SUCCESS;
    return fail(MPI_ERR_TYPE,
                "origin_datatype is made of %s, and target_datatype of %s\n"
                "  An accumulate needs the same predefined type on both sides.",
                ours ? ours->name : "several types", theirs->name);
}

/* Completes `operation`, which has its operand and result, and starts it. */
static int start_accumulate(struct win *win, struct operation *operation, const struct op *op,
                            const struct datatype *target_datatype)
{
    const struct dtype *type = target_datatype->type;
    operation->action = (struct action){
        .verb = VERB_ACCUMULATE,
        .op = op->kind,
        .fetches = operation->result.type != NULL,
        .element = type->element,
    };
    if (operation->target.count == 0 && op->kind != REDUCE_USER)
        return operation_start(win, operation); /* with no element, any op applies */
    int error = pair_is_checked(op, type) ? MPI_SUCCESS : check_op(op, target_datatype);
    if (!error && op->kind < REDUCE_KERNEL_COUNT && operation->operand.type != type)
        error = check_same_elements(operation->operand, operation->target);
    return error ? error : operation_start(win, operation);
}

int impl_accumulate(const void *origin_addr, int64_t origin_count, struct datatype *origin_datatype,
                    int target_rank, MPI_Aint target_disp, int64_t target_count,
                    struct datatype *target_datatype, struct op *op, struct win *win)
{
    if (unlikely(op->kind == REDUCE_NO_OP))
        return fail(MPI_ERR_OP, "MPI_NO_OP is only for operations that fetch\n"
                                "  Use it with MPI_Get_accumulate or MPI_Fetch_and_op.");
    if (quick_accumulate(origin_addr, origin_count, origin_datatype, target_rank, target_disp,
                         target_count, target_datatype, op, win))
        return MPI_SUCCESS;
    struct operation operation = {
        .operand = buffer_of(origin_addr, origin_count, origin_datatype),
        .target = buffer_of(NULL, target_count, target_datatype),
        .rank = target_rank,
        .displacement = target_disp,
    };
    return start_accumulate(win, &operation, op, target_datatype);
}

static int check_origin(const void *data, int64_t count, const struct datatype *datatype)
{
    if (!datatype)
        return fail(MPI_ERR_TYPE, "origin_datatype is not a valid MPI_Datatype");
    int error = check_committed(datatype, "origin_datatype");
    if (!error)
        error = check_count(count, "origin_count");
    return error ? error : check_buffer(data, count, datatype, "origin_addr");
}

int impl_get_accumulate(const void *origin_addr, int64_t origin_count,
                        struct datatype *origin_datatype, void *result_addr, int64_t result_count,
                        struct datatype *result_datatype, int target_rank, MPI_Aint target_disp,
                        int64_t target_count, struct datatype *target_datatype, struct op *op,
                        struct win *win)
{
    struct operation operation = {
        .result = buffer_of(result_addr, result_count, result_datatype),
        .target = buffer_of(NULL, target_count, target_datatype),
        .rank = target_rank,
        .displacement = target_disp,
    };
    if (op->kind != REDUCE_NO_OP) {
        int error = check_origin(origin_addr, origin_count, origin_datatype);
        if (error)
            return error;
        operation.operand = buffer_of(origin_addr, origin_count, origin_datatype);
    }
    bool origin_agrees = op->kind == REDUCE_NO_OP ||
                         (origin_datatype == target_datatype && origin_count == target_count);
    if (origin_agrees && result_datatype == target_datatype && result_count == target_count &&
        shortcut_accumulate(win, target_rank, target_disp, target_count, target_datatype->type, op,
                            origin_addr, result_addr))
        return MPI_SUCCESS;
    return start_accumulate(win, &operation, op, target_datatype);
}

int impl_fetch_and_op(const void *origin_addr, void *result_addr, struct datatype *datatype,
                      int target_rank, MPI_Aint target_disp, struct op *op, struct win *win)
{
    if (unlikely(!result_addr))
        return reject_null(MPI_ERR_BUFFER, "result_addr");
    if (unlikely(!origin_addr) && op->kind != REDUCE_NO_OP)
        return reject_null(MPI_ERR_BUFFER, "origin_addr");
    if (shortcut_accumulate(win, target_rank, target_disp, 1, datatype->type, op, origin_addr,
                            result_addr))
        return MPI_SUCCESS;
    if (!is_predefined(datatype->type))
        return fail(MPI_ERR_TYPE, "datatype must be predefined\n"
                                  "  MPI_Get_accumulate takes derived datatypes.");
    return impl_get_accumulate(origin_addr, 1, datatype, result_addr, 1, datatype, target_rank,
                               target_disp, 1, datatype, op, win);
}

static int check_swap(const void *origin_addr, const void *compare_addr, const void *result_addr,
                      const struct dtype *type)
{
    if (!origin_addr || !compare_addr)
        return reject_null(MPI_ERR_BUFFER, origin_addr ? "compare_addr" : "origin_addr");
    if (!result_addr)
        return reject_null(MPI_ERR_BUFFER, "result_addr");
    enum family family = type->element.family;
    if (is_predefined(type) && (family == FAMILY_INTEGER || family == FAMILY_LOGICAL ||
                                family == FAMILY_BYTE || family == FAMILY_TEXT))
        return MPI_SUCCESS;
    return fail(MPI_ERR_TYPE, "datatype is %s, but must be a predefined integer, logical or byte",
                type->name ? type->name : "derived");
}

static bool try_swap_shortcut(struct win *win, int rank, int64_t displacement,
                              const struct dtype *type, const char *operands, void *result)
{
    struct shortcut shortcut;
    if (!shortcut_find(win, rank, displacement, 1, type, &shortcut))
        return false;
    struct guard *guard = shortcut_only_guard(shortcut);
    if (!guard)
        return false;

    guard_enter(guard);
    memcpy(result, shortcut.memory, (size_t)shortcut.bytes);
    swap_if_equal(shortcut.memory, operands, (size_t)shortcut.bytes);
    guard_leave(guard);
    return true;
}

int impl_compare_and_swap(const void *origin_addr, const void *compare_addr, void *result_addr,
                          struct datatype *datatype, int target_rank, MPI_Aint target_disp,
                          struct win *win)
{
    int error = check_swap(origin_addr, compare_addr, result_addr, datatype->type);
    if (error)
        return error;
    char operands[2 * WIDEST_INTEGER];
    size_t bytes = (size_t)datatype->type->size;
    memcpy(operands, origin_addr, bytes);
    memcpy(operands + bytes, compare_addr, bytes);
    if (try_swap_shortcut(win, target_rank, target_disp, datatype->type, operands, result_addr))
        return MPI_SUCCESS;
    struct operation operation = {
        .action = {.verb = VERB_SWAP, .fetches = true, .element = datatype->type->element},
        .operand = buffer_of(operands, 1, datatype),
        .result = buffer_of(result_addr, 1, datatype),
        .target = buffer_of(NULL, 1, datatype),
        .rank = target_rank,
        .displacement = target_disp,
    };
    return operation_start(win, &operation);
}
