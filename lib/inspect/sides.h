/* Reads what a collective call sends and receives on this rank. */
#pragma once

#include "dtype/dtype.h"
#include "lib/inspect/arguments.h"

enum flow { FLOW_UNCHECKED, FLOW_FROM_ROOT, FLOW_TO_ROOT, FLOW_AMONG_ALL };

struct collective_form {
    const char *names; /* for call_is() */
    enum flow flow;
    bool splits_send, splits_receive; /* into a block for each peer */
};

/* NULL unless the call is collective over call_comm(). */
const struct collective_form *collective_form_of(const struct call *call);

struct side {
    const char *name;
    int block_count;     /* 0 if the rank has no such side, 1 if all peers get the same block */
    bool touches_memory; /* and is not, for one, MPI_IN_PLACE */
    void *base;
    int64_t count;
    struct dtype *type;
    struct numbers counts, displacements; /* these two and `types` are NULL if not given */
    const MPI_Datatype *types;
    const int *peers; /* of the blocks, where some may be MPI_PROC_NULL; or NULL */
};

struct sides {
    struct side send, receive;
};

/* False if the flow is unchecked or an argument is bad, which the call itself will report. */
bool sides_read(struct sides *sides, const struct call *call, const struct collective_form *form);

/* The same for a neighbourhood collective, and false for any other call. */
bool sides_read_neighbours(struct sides *sides, const struct call *call);

/* Whether it has a committed datatype and a possible count for each block. */
bool side_is_valid(const struct side *side);

/* `elements_before` places the block when there are no displacements. */
struct buffer side_block(const struct side *side, int index, int64_t elements_before);
