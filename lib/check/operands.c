#include "lib/check/operands.h"

#include "lib/datatype/datatype.h"

/* The names that go together in calls that are no collectives with a communicator. A call that
 * lacks the count or the datatype has `count` and `datatype`. */
static const struct plain_form {
    const char *buffer, *count, *datatype, *peer;
} plain_forms[] = {
    {"buf", "count", "datatype", NULL},
    {"sendbuf", "sendcount", "sendtype", "dest"},
    {"recvbuf", "recvcount", "recvtype", "source"},
    {"origin_addr", "origin_count", "origin_datatype", "target_rank"},
    {"compare_addr", "origin_count", "origin_datatype", "target_rank"},
    {"result_addr", "result_count", "result_datatype", "target_rank"},
    {"inbuf", "incount", "datatype", NULL},
    {"outbuf", "outcount", "datatype", NULL},
    {"inoutbuf", "count", "datatype", NULL},
};

static void add_operand(struct operands *operands, struct side side, bool is_written)
{
    if (side.touches_memory)
        operands->items[operands->count++] = (struct operand){side, is_written};
}

static bool names_nobody(const struct call *call, const char *peer)
{
    return call_has(call, peer) && call_number(call, peer) == MPI_PROC_NULL;
}

static bool is_idle(const struct visit *visit, const struct plain_form *form, bool is_written)
{
    const struct call *call = visit->call;
    if (!is_written && HANDLE_BITS(call_number(call, "op")) == HANDLE_BITS(MPI_NO_OP))
        return true;
    const char *peer = form->peer ? form->peer : is_written ? "source" : "dest";
    return visit->has_no_message || names_nobody(call, peer);
}

static int64_t count_of(const struct call *call, const struct plain_form *form)
{
    const char *name = call_has(call, form->count) ? form->count : "count";
    /* These have one element, and the packed side of MPI_Pack and MPI_Unpack has no datatype. */
    if (!call_has(call, name))
        return call_is(call, "Fetch_and_op Compare_and_swap");
    int64_t count = call_number(call, name);
    int64_t partitions = call_has(call, "partitions") ? call_number(call, "partitions") : 1;
    return count < 0 || __builtin_mul_overflow(count, partitions, &count) ? 0 : count;
}

static void add_plain_operand(struct operands *operands, const struct visit *visit,
                              const struct plain_form *form)
{
    const struct call *call = visit->call;
    int position = call_find(call, form->buffer);
    if (position < 0)
        return;
    const struct parameter *parameter = &call->procedure->parameters[position];
    const struct datatype *datatype =
        call_datatype(call, call_has(call, form->datatype) ? form->datatype : "datatype");
    struct side side = {
        .name = parameter->name,
        .block_count = 1,
        .base = call_pointer(call, form->buffer),
        .count = count_of(call, form),
        .type = datatype && datatype->committed ? datatype->type : NULL,
    };
    side.touches_memory = side.base != MPI_IN_PLACE && side_is_valid(&side) &&
                          !is_idle(visit, form, parameter->is_indirect);
    add_operand(operands, side, parameter->is_indirect);
}

struct operands operands_of(const struct visit *visit)
{
    struct operands operands;
    operands.count = 0;
    const struct call *call = visit->call;
    const struct collective_form *form = collective_form_of(call);
    struct sides sides;
    if (!form || call_has(call, "fh")) {
        for (size_t i = 0; i < ARRAY_LENGTH(plain_forms); i++)
            add_plain_operand(&operands, visit, &plain_forms[i]);
    } else if (sides_read(&sides, call, form) || sides_read_neighbours(&sides, call)) {
        add_operand(&operands, sides.send, false);
        add_operand(&operands, sides.receive, true);
    }
    return operands;
}

bool block_walk_next(struct block_walk *walk, struct buffer *block)
{
    const struct side *side = walk->side;
    while (walk->index < side->block_count) {
        bool has_peer = !side->peers || side->peers[walk->index] != MPI_PROC_NULL;
        *block = side_block(side, walk->index++, walk->elements_before);
        walk->elements_before += block->count;
        if (has_peer && buffer_bytes(*block) > 0)
            return true;
    }
    return false;
}
