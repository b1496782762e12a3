#include "lib/inspect/describe.h"

#include "lib/comm/comm.h"
#include "lib/datatype/datatype.h"
#include "lib/inspect/arguments.h"

#include <inttypes.h>
#include <string.h>

const struct comm *comm_with_context(uint64_t context)
{
    uint32_t position = 0;
    const struct comm *comm;
    do
        comm = (const struct comm *)object_next(OBJECT_COMM, &position);
    while (comm && comm->context != context - context % CHANNEL_COUNT);
    return comm;
}

void describe_context(struct text *text, uint64_t context)
{
    const struct comm *comm = comm_with_context(context);
    if (comm && comm->name[0])
        text_add_name(text, comm->name);
    else
        text_add(text, UNNAMED_COMM_FORMAT, context_number(context - context % CHANNEL_COUNT));
}

#define OP_NAME(op)                                                                                \
    {                                                                                              \
        op, #op                                                                                    \
    }

const char *op_handle_name(uint32_t handle)
{
    static const struct {
        MPI_Op op;
        const char *name;
    } names[] = {
        OP_NAME(MPI_SUM),    OP_NAME(MPI_PROD),    OP_NAME(MPI_MIN),   OP_NAME(MPI_MAX),
        OP_NAME(MPI_LAND),   OP_NAME(MPI_LOR),     OP_NAME(MPI_LXOR),  OP_NAME(MPI_BAND),
        OP_NAME(MPI_BOR),    OP_NAME(MPI_BXOR),    OP_NAME(MPI_NO_OP), OP_NAME(MPI_MINLOC),
        OP_NAME(MPI_MAXLOC), OP_NAME(MPI_REPLACE),
    };
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
        if (HANDLE_BITS(names[i].op) == handle)
            return names[i].name;
    return "user-defined";
}

static bool kind_is(const struct parameter *parameter, const char *kind)
{
    return strcmp(parameter->kind, kind) == 0;
}

/* The constant that a number stands for, or NULL. */
static const char *constant_name(const struct parameter *parameter, int64_t value)
{
    bool is_rank = kind_is(parameter, "source") || kind_is(parameter, "dest") ||
                   kind_is(parameter, "root") || strstr(parameter->name, "rank");
    if (is_rank && value == MPI_PROC_NULL)
        return "MPI_PROC_NULL";
    if (kind_is(parameter, "source") && value == MPI_ANY_SOURCE)
        return "MPI_ANY_SOURCE";
    if (kind_is(parameter, "root") && value == MPI_ROOT)
        return "MPI_ROOT";
    if (kind_is(parameter, "any_tag") && value == MPI_ANY_TAG)
        return "MPI_ANY_TAG";
    if (strcmp(parameter->name, "lock_type") == 0)
        return value == MPI_LOCK_SHARED ? "MPI_LOCK_SHARED" : "MPI_LOCK_EXCLUSIVE";
    return NULL;
}

static bool is_number(const struct parameter *parameter)
{
    static const char *const kinds[] = {"int",  "logical",      "length", "dest",   "source",
                                        "root", "any_tag",      "tag",    "count",  "number",
                                        "aint", "displacement", "bytes",  "offset", "wide_count"};
    for (size_t i = 0; i < ARRAY_LENGTH(kinds); i++)
        if (kind_is(parameter, kinds[i]))
            return true;
    return false;
}

/* Adds nothing for an argument that would tell the reader nothing. */
static void describe_value(struct text *text, const struct parameter *parameter, int64_t value)
{
    enum object_kind kind = parameter->object_kind;
    const void *object = kind ? object_find(kind, HANDLE_BITS(value)) : NULL;
    if (constant_name(parameter, value)) {
        text_add(text, "%s", constant_name(parameter, value));
    } else if (is_number(parameter)) {
        text_add(text, "%" PRId64, value);
    } else if (object && kind == OBJECT_COMM) {
        describe_context(text, ((const struct comm *)object)->context);
    } else if (object && kind == OBJECT_DATATYPE) {
        const char *name = ((const struct datatype *)object)->type->name;
        text_add(text, "%s", name ? name : "derived");
    } else if (object && kind == OBJECT_OP) {
        text_add(text, "%s", op_handle_name(HANDLE_BITS(value)));
    }
}

void describe_arguments(struct text *text, const struct call *call)
{
    const char *separator = "";
    for (int i = 0; i < call->procedure->parameter_count; i++) {
        const struct parameter *parameter = &call->procedure->parameters[i];
        char value[MPI_MAX_OBJECT_NAME];
        struct text value_text = TEXT_IN(value);
        if (!parameter->is_indirect)
            describe_value(&value_text, parameter, call->arguments[i]);
        if (!value[0])
            continue;
        text_add(text, "%s%s=%s", separator, parameter->name, value);
        separator = ", ";
    }
}
