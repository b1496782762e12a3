/* Checks and converts those arguments of a collective that are significant on only some ranks.
 * Each function returns an error class. */
#pragma once

#include "lib/collective/launch.h"
#include "lib/datatype/datatype.h"
#include "lib/object/checks.h"

#include <stdlib.h>

/* What a call names the parameters that describe one of its buffers. */
struct side_names {
    const char *buffer, *count, *datatype;
    const char *counts, *displacements, *datatypes;
};

extern const struct side_names send_names, receive_names;

/* A buffer as the user gave it. In a v or w form `counts` stands for `count`. */
struct side {
    const void *data;
    struct datatype *datatype;
    int64_t count;
    struct numbers counts, displacements;
    bool is_mixed; /* a w form: displacements count bytes, and `datatypes` stands for `datatype` */
    const MPI_Datatype *datatypes;
};

/* Says what is wrong with a count or a datatype, and leaves `buffer` empty. */
int reject_elements(struct buffer *buffer, int64_t count, const struct datatype *datatype,
                    const struct side_names *names);
int resolve_alias(struct collective *collective);
int reject_count_at(const char *name, int index, int64_t count);

static inline int read_buffer(struct buffer *buffer, const void *data, int64_t count,
                              const struct datatype *datatype, const struct side_names *names)
{
    if (unlikely(count < 0 || !datatype || !datatype->committed))
        return reject_elements(buffer, count, datatype, names);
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

/* Returns room for `count` blocks. `allocated` must start out NULL. */
struct buffer *block_list_reserve(struct block_list *list, int count);

static inline void block_list_free(struct block_list *list)
{
    if (unlikely(list->allocated))
        free(list->allocated);
}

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
        blocks->stride = blocks->first.count * blocks->first.type->extent;
    return error;
}

/* MPI_IN_PLACE is never valid on an intercommunicator, where check_buffer() goes on to reject it.
 */
static inline bool take_in_place(struct collective *collective, const void *data)
{
    collective->args.in_place = data == MPI_IN_PLACE && !collective->args.remote_size;
    return collective->args.in_place;
}

/* Catches blocks that are the very same memory, which is what forgetting MPI_IN_PLACE gives. */
static inline int check_alias(struct collective *collective, struct buffer sent,
                              struct buffer received)
{
    if (likely(sent.base != received.base) || collective->args.in_place ||
        sent.type != received.type || buffer_bytes(sent) == 0 || buffer_bytes(received) == 0)
        return MPI_SUCCESS;
    return resolve_alias(collective);
}
