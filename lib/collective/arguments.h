/* Checks and converts those arguments of a collective that are significant on only some ranks.
 * Each function returns an error class. */
#pragma once

#include "lib/collective/launch.h"
#include "lib/datatype/datatype.h"
#include "lib/object/checks.h"

/* What a call names the parameters that describe one of its buffers. */
struct side_names {
    const char *buffer, *count, *datatype;
    const char *counts, *displacements, *datatypes;
};

extern const struct side_names send_names, receive_names;

/* A buffer as the user gave it. In a v or w form `counts` stands for `count`. */
struct side {
    const struct side_names *names;
    const void *data;
    struct datatype *datatype;
    int64_t count;
    bool is_listed; /* a v or w form */
    struct numbers counts, displacements;
    bool is_mixed; /* a w form: displacements count bytes, and `datatypes` stands for `datatype` */
    const MPI_Datatype *datatypes;
};

int reject_datatype(const struct datatype *datatype, const char *name);
int reject_alias(enum coll_kind kind);
int reject_count_at(const char *name, int index, int64_t count);

static ALWAYS_INLINE int read_buffer(struct blocks *blocks, const void *data, int64_t count,
                                     const struct datatype *datatype, const char *name)
{
    blocks->first = buffer_of(data, count, datatype);
    return check_buffer(data, count, datatype, name);
}

static ALWAYS_INLINE int read_single(struct blocks *blocks, const struct side *side)
{
    if (unlikely(side->count < 0))
        return reject_negative(MPI_ERR_COUNT, side->count, side->names->count);
    if (unlikely(!side->datatype || !side->datatype->committed))
        return reject_datatype(side->datatype, side->names->datatype);
    return read_buffer(blocks, side->data, side->count, side->datatype, side->names->buffer);
}

int read_list(struct blocks *blocks, const struct side *side, int count);

/* One block for each of `count` peers. */
static ALWAYS_INLINE int read_blocks(struct blocks *blocks, const struct side *side, int count)
{
    if (side->is_listed)
        return read_list(blocks, side, count);
    int error = read_single(blocks, side);
    blocks->stride = blocks->first.count * blocks->first.type->extent;
    return error;
}

/* MPI_IN_PLACE is never valid on an intercommunicator, where check_buffer() then rejects it. */
static ALWAYS_INLINE bool take_in_place(struct coll_args *args, const void *data)
{
    args->in_place = data == MPI_IN_PLACE && !args->remote_size;
    return args->in_place;
}

/* Catches blocks that are the very same memory, which is what forgetting MPI_IN_PLACE gives. */
static ALWAYS_INLINE int check_alias(struct coll_args *args, struct buffer a, struct buffer b)
{
    if (likely(a.base != b.base) || args->in_place || a.type != b.type || buffer_bytes(a) == 0 ||
        buffer_bytes(b) == 0)
        return MPI_SUCCESS;
    args->in_place = tolerates_openmpi_habits() && !args->remote_size;
    return args->in_place ? MPI_SUCCESS : reject_alias(args->kind);
}
