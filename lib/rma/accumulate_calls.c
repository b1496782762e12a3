/* The atomic operations. */
#include "impl/rma.h"
#include "lib/rma/operation.h"

enum { WIDEST_INTEGER = 16 };

static bool is_predefined(const struct dtype *type)
{
    return type->basic == type;
}

int impl_accumulate(const void *origin_addr, int64_t origin_count, struct datatype *origin_datatype,
                    int target_rank, MPI_Aint target_disp, int64_t target_count,
                    struct datatype *target_datatype, struct op *op, struct win *win)
{
    if (unlikely(op->kind == REDUCE_NO_OP))
        return fail(MPI_ERR_OP, "MPI_NO_OP is only for operations that fetch\n"
                                "  Use it with MPI_Get_accumulate or MPI_Fetch_and_op.");
    struct buffer origin = buffer_of(origin_addr, origin_count, origin_datatype);
    return operation_start(win, &(struct operation){VERB_ACCUMULATE, false, origin, NO_BUFFER,
                                                    target_rank, target_disp, target_count,
                                                    target_datatype, op});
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
    struct buffer origin = NO_BUFFER;
    struct buffer result = buffer_of(result_addr, result_count, result_datatype);
    if (op->kind != REDUCE_NO_OP) {
        int error = check_origin(origin_addr, origin_count, origin_datatype);
        if (error)
            return error;
        origin = buffer_of(origin_addr, origin_count, origin_datatype);
    }
    return operation_start(win,
                           &(struct operation){VERB_ACCUMULATE, true, origin, result, target_rank,
                                               target_disp, target_count, target_datatype, op});
}

int impl_fetch_and_op(const void *origin_addr, void *result_addr, struct datatype *datatype,
                      int target_rank, MPI_Aint target_disp, struct op *op, struct win *win)
{
    if (unlikely(!result_addr))
        return reject_null(MPI_ERR_BUFFER, "result_addr");
    if (unlikely(!origin_addr) && op->kind != REDUCE_NO_OP)
        return reject_null(MPI_ERR_BUFFER, "origin_addr");
    if (!is_predefined(datatype->type))
        return fail(MPI_ERR_TYPE, "datatype must be predefined\n"
                                  "  MPI_Get_accumulate takes derived datatypes.");
    struct buffer origin = buffer_of(origin_addr, 1, datatype);
    struct buffer result = buffer_of(result_addr, 1, datatype);
    return operation_start(win, &(struct operation){VERB_ACCUMULATE, true, origin, result,
                                                    target_rank, target_disp, 1, datatype, op});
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

int impl_compare_and_swap(const void *origin_addr, const void *compare_addr, void *result_addr,
                          struct datatype *datatype, int target_rank, MPI_Aint target_disp,
                          struct win *win)
{
    int error = check_swap(origin_addr, compare_addr, result_addr, datatype->type);
    if (error)
        return error;
    char operands[2 * WIDEST_INTEGER];
    size_t bytes = (size_t)datatype->type->size;
    copy_bytes(operands, origin_addr, bytes);
    copy_bytes(operands + bytes, compare_addr, bytes);
    struct buffer origin = buffer_of(operands, 1, datatype);
    struct buffer result = buffer_of(result_addr, 1, datatype);
    return operation_start(win, &(struct operation){VERB_SWAP, true, origin, result, target_rank,
                                                    target_disp, 1, datatype, NULL});
}
