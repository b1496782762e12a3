/* Checks and converts those arguments of a collective that are significant on only some ranks.
 * Each function returns an error class. */
#pragma once

#include "lib/api/checks.h"
#include "lib/collective/collective.h"

/* What a call names the parameters that describe one of its buffers. */
struct side_names {
    const char *buffer, *count, *displacements, *datatype;
};

extern const struct side_names send_names, receive_names;

/* A buffer as the user gave it. In a v or w form `counts` stands for `count`. */
struct side {
    const void *data;
    int64_t count;
    struct datatype *datatype;
    struct numbers counts, displacements;
    const MPI_Datatype *datatypes; /* in a w form, where displacements count bytes */
};

COLD int reject_datatype(const char *name);
COLD int reject_alias(const struct collective *collective);

static inline int read_buffer(struct buffer *buffer, const void *data, int64_t count,
                              const struct datatype *datatype, const struct side_names *names)
{
    if (unlikely(count < 0))
        return reject_negative(MPI_ERR_COUNT, count, names->count);
    if (unlikely(!datatype))
        return reject_datatype(names->datatype);
    if (unlikely(!datatype->committed))
        return reject_uncommitted(names->datatype);
    *buffer = buffer_of(data, count, datatype);
    return check_buffer(data, count, datatype, names->buffer);
}

static inline int read_single(struct blocks *blocks, const struct side *side,
                              const struct side_names *names)
{
    return read_buffer(&blocks->first, side->data, side->count, side->datatype, names);
}

/* Room for the blocks of a v or w form, on the stack unless they are many. */
struct block_list {
    struct buffer *allocated;
    struct buffer few[32];
};

/* Returns room for `count` blocks. The caller frees `allocated`, which must start out NULL. */
struct buffer *block_list_reserve(struct block_list *list, int count);

int read_list(struct blocks *blocks, const struct side *side, int count,
              const struct side_names *names, struct block_list *list);

/* One block for each of `count` peers. `list` is NULL unless this is a v or w form. */
static inline int read_blocks(struct blocks *blocks, const struct side *side, int count,
                              const struct side_names *names, struct block_list *list)
{
    if (list)
        return read_list(blocks, side, count, names, list);
    int error = read_single(blocks, side, names);
    if (likely(!error))
        *blocks = blocks_in_a_row(blocks->first);
    return error;
}

/* MPI_IN_PLACE is never valid on an intercommunicator, where check_buffer() goes on to reject it. */
static inline bool take_in_place(struct collective *collective, const void *data)
{
    collective->args.in_place = data == MPI_IN_PLACE && !collective->args.remote_size;
    return collective->args.in_place;
}

/* Rejects blocks that are the very same memory, which is what forgetting MPI_IN_PLACE gives. */
static inline int check_alias(const struct collective *collective, struct buffer sent,
                              struct buffer received)
{
    if (likely(sent.base != received.base) || collective->args.in_place ||
        sent.type != received.type || buffer_bytes(sent) == 0 || buffer_bytes(received) == 0)
        return MPI_SUCCESS;
    return reject_alias(collective);
}

#define LIST_OF(...) __VA_ARGS__

/* Defines impl_NAME(), impl_iNAME() and impl_NAME_init(). They evaluate `call`, in which `form`
 * tells them apart. No hint in `info` means anything to us. */
#define DEFINE_FORMS(blocking, nonblocking, parameters, call)                                      \
    int impl_##blocking(LIST_OF parameters)                                                        \
    {                                                                                              \
        struct form form = BLOCKING;                                                               \
        return call;                                                                               \
    }                                                                                              \
    int impl_##nonblocking(LIST_OF parameters, struct request **request)                           \
    {                                                                                              \
        struct form form = NONBLOCKING(request);                                                   \
        return call;                                                                               \
    }                                                                                              \
    int impl_##blocking##_init(LIST_OF parameters, struct info *info, struct request **request)    \
    {                                                                                              \
        (void)info;                                                                                \
        struct form form = PERSISTENT(request);                                                    \
        return call;                                                                               \
    }

#define REGULAR(data_, count_, datatype_)                                                          \
    (&(const struct side){.data = data_, .count = count_, .datatype = datatype_})
#define VARYING(data_, counts_, displacements_, datatype_)                                         \
    (&(const struct side){                                                                         \
        .data = data_, .counts = counts_, .displacements = displacements_, .datatype = datatype_})
#define MIXED(data_, counts_, displacements_, datatypes_)                                          \
    (&(const struct side){.data = data_,                                                           \
                          .counts = counts_,                                                       \
                          .displacements = displacements_,                                         \
                          .datatypes = datatypes_,                                                 \
                          .is_mixed = true})
