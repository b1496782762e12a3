/* The quick forms of put, get and the atomic operations; see lib/api/table/README.md. */
#pragma once

#include "lib/rma/shortcut.h"

/* True if both sides are the same valid array, so that the data needs no conversion. */
static inline bool sides_agree(const void *data, int64_t count, const struct datatype *datatype,
                               int64_t target_count, const struct datatype *target_datatype)
{
    return data && data != MPI_IN_PLACE && count >= 0 && count == target_count && datatype &&
           datatype == target_datatype && datatype->committed;
}

static ALWAYS_INLINE bool quick_put(const void *data, int64_t count,
                                    const struct datatype *datatype, int rank,
                                    MPI_Aint displacement, int64_t target_count,
                                    const struct datatype *target_datatype, struct win *win)
{
    struct shortcut shortcut;
    if (!win || !sides_agree(data, count, datatype, target_count, target_datatype) ||
        !shortcut_find(win, rank, displacement, count, datatype->type, &shortcut))
        return false;
    copy_bytes(shortcut.memory, data, (size_t)shortcut.bytes);
    return true;
}

static ALWAYS_INLINE bool quick_get(void *data, int64_t count, const struct datatype *datatype,
                                    int rank, MPI_Aint displacement, int64_t target_count,
                                    const struct datatype *target_datatype, struct win *win)
{
    struct shortcut shortcut;
    if (!win || !sides_agree(data, count, datatype, target_count, target_datatype) ||
        !shortcut_find(win, rank, displacement, count, datatype->type, &shortcut))
        return false;
    copy_bytes(data, shortcut.memory, (size_t)shortcut.bytes);
    return true;
}

static ALWAYS_INLINE bool quick_accumulate(const void *data, int64_t count,
                                           const struct datatype *datatype, int rank,
                                           MPI_Aint displacement, int64_t target_count,
                                           const struct datatype *target_datatype,
                                           const struct op *op, struct win *win)
{
    return win && op && op->kind != REDUCE_NO_OP &&
           sides_agree(data, count, datatype, target_count, target_datatype) &&
           shortcut_accumulate(win, rank, displacement, count, datatype->type, op, data, NULL);
}

static ALWAYS_INLINE bool quick_fetch_and_op(const void *operand, void *result,
                                             const struct datatype *datatype, int rank,
                                             MPI_Aint displacement, const struct op *op,
                                             struct win *win)
{
    return win && operand && result && datatype && datatype->committed &&
           shortcut_accumulate(win, rank, displacement, 1, datatype->type, op, operand, result);
}
