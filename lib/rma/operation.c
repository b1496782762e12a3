#include "lib/rma/operation.h"

#include <inttypes.h>

/* The ways to a target's memory. */
enum route {
    ROUTE_DIRECT,
    ROUTE_MAILBOX,
    /* Over several regions, some of which later operations may reach directly and sooner. */
    ROUTE_MAILBOX_AT_ONCE,
};

static int measure(struct buffer buffer, int64_t *bytes)
{
    int64_t reach;
    if (likely(!__builtin_mul_overflow(buffer.count, buffer.type->size, bytes) &&
               !__builtin_mul_overflow(buffer.count, buffer.type->extent, &reach)))
        return MPI_SUCCESS;
    return fail(MPI_ERR_COUNT, "a count of %" PRId64 " is more than memory can hold", buffer.count);
}

/* As in a message, the source may be shorter than its destination. */
static inline int check_fit(struct buffer from, const char *source, struct buffer to,
                            const char *destination)
{
    int64_t bytes, room;
    int error = measure(from, &bytes);
    if (!error)
        error = measure(to, &room);
    if (error || likely(bytes <= room))
        return error;
    return fail(MPI_ERR_TRUNCATE,
                "the %s buffer has %" PRId64 " bytes, and the %s buffer only %" PRId64 "\n"
                "  Give counts and datatypes that describe the same data.",
                source, bytes, destination, room);
}

/* With no element, any predefined op applies. */
static int check_op(const struct operation *operation)
{
    enum reduce_op kind = operation->op->kind;
    if (operation->count == 0 && kind != REDUCE_USER)
        return MPI_SUCCESS;
    int error = op_check_accumulate(operation->op, operation->datatype);
    const struct dtype *ours = operation->operand.type;
    const struct dtype *theirs = operation->datatype->type;
    if (error || kind >= REDUCE_KERNEL_COUNT || operation->operand.count == 0 || ours->size == 0 ||
        theirs->size == 0 ||
        (ours->basic && ours->basic->element.format == theirs->basic->element.format))
        return error;
    return fail(MPI_ERR_TYPE,
                "origin_datatype is made of %s, and target_datatype of %s\n"
                "  An accumulate needs the same predefined type on both sides.",
                ours->basic ? ours->basic->name : "several types", theirs->basic->name);
}

static struct buffer target_buffer(const struct operation *operation, uintptr_t base)
{
    return buffer_of((void *)base, operation->count, operation->datatype);
}

static int locate_fixed(const struct target *target, const struct operation *operation,
                        struct run span, struct access *access, enum route *route)
{
    int64_t first;
    if (operation->displacement < 0)
        return reject_negative(MPI_ERR_DISP, operation->displacement, "target_disp");
    if (!target_holds(target, operation->displacement, span, &first))
        return fail(MPI_ERR_RMA_RANGE,
                    "%" PRId64 " bytes at target_disp %" PRId64 " do not lie in the window\n"
                    "  Rank %d exposes %" PRId64 " bytes, and its disp_unit is %" PRId64 ".",
                    span.bytes, operation->displacement, operation->rank, target->size,
                    target->disp_unit);
    access->lowest = target->address + (uintptr_t)first;
    *route = target->memory ? ROUTE_DIRECT : ROUTE_MAILBOX;
    uintptr_t lowest = target->memory ? (uintptr_t)(target->memory + first) : access->lowest;
    cursor_open(&access->target, target_buffer(operation, lowest - (uintptr_t)span.offset));
    return MPI_SUCCESS;
}

static const struct region *region_at(struct win *win, int rank, uintptr_t address)
{
    struct target *target = &win->targets[rank];
    return regions_find(&target->control->attached, win->comm->peers[rank]->segment, address,
                        &target->last_region);
}

static int64_t bytes_from(const struct region *region, uintptr_t address)
{
    return region->size - (int64_t)(address - region->address);
}

/* A datatype may pick its bytes out of several regions. */
static int check_attached(struct win *win, int rank, struct cursor cursor, int64_t bytes)
{
    while (cursor.position < bytes) {
        struct run run = cursor_next_run(&cursor, bytes - cursor.position);
        for (int64_t done = 0; done < run.bytes;) {
            uintptr_t address = (uintptr_t)run.offset + (uintptr_t)done;
            const struct region *region = region_at(win, rank, address);
            if (!region)
                return fail(MPI_ERR_RMA_RANGE,
                            "rank %d has attached no memory at 0x%" PRIxPTR "\n"
                            "  In a dynamic window, target_disp is an address that the target "
                            "got from MPI_Get_address.",
                            rank, address);
            done += bytes_from(region, address);
        }
    }
    return MPI_SUCCESS;
}

static int locate_attached(struct win *win, const struct operation *operation, struct run span,
                           struct access *access, enum route *route)
{
    int rank = operation->rank;
    struct buffer target = target_buffer(operation, (uintptr_t)operation->displacement);
    access->lowest = (uintptr_t)target.base + (uintptr_t)span.offset;
    cursor_open(&access->target, target);
    const struct region *region = region_at(win, rank, access->lowest);
    if (!region || span.bytes > bytes_from(region, access->lowest)) {
        *route = rank == win->rank ? ROUTE_DIRECT : ROUTE_MAILBOX_AT_ONCE;
        return check_attached(win, rank, access->target, buffer_bytes(target));
    }
    *route = rank == win->rank || region->memory ? ROUTE_DIRECT : ROUTE_MAILBOX;
    if (rank != win->rank && region->memory) {
        char *memory = segment_at(win->comm->peers[rank]->segment, region->memory);
        access->target.base += (uintptr_t)memory - region->address;
    }
    return MPI_SUCCESS;
}

static int dispatch(struct win *win, int rank, struct access *access, enum route route)
{
    const struct target *target = &win->targets[rank];
    if (route == ROUTE_DIRECT) {
        access_perform(access, target->control);
        return MPI_SUCCESS;
    }
    bitmap_add(win->pending, rank);
    int error =
        endpoint_send(target->endpoint, access, target->control_offset, win->epoch == EPOCH_FENCE);
    if (route == ROUTE_MAILBOX_AT_ONCE)
        endpoint_complete(target->endpoint, REMOTELY);
    return error;
}

int operation_start_in_pieces(struct win *win, const struct operation *operation)
{
    int rank = operation->rank;
    int error = operation->verb == VERB_ACCUMULATE ? check_op(operation) : MPI_SUCCESS;
    if (error || !win_has_rank(win, rank))
        return error ? error : win_check_null_rank(win, rank, "target_rank");
    struct access access;
    access.action = operation_action(operation);
    struct buffer target = target_buffer(operation, 0);
    struct buffer operand = access.action.op == REDUCE_NO_OP ? target : operation->operand;
    const char *result_name = operation->verb == VERB_GET ? "origin" : "result";
    error = check_fit(operand, "origin", target, "target");
    if (!error)
        error = check_fit(target, "target", operation->result, result_name);
    if (!error && !epoch_is_open(win, rank))
        error = epoch_admit(win, rank);
    if (error || buffer_bytes(target) == 0)
        return error;

    struct run span = dtype_span(target.type, target.count);
    access.bytes = buffer_bytes(operand);
    access.span = span.bytes;
    cursor_open(&access.operand, operand);
    cursor_open(&access.result, operation->result);
    enum route route = ROUTE_DIRECT;
    error = win->flavor == MPI_WIN_FLAVOR_DYNAMIC
                ? locate_attached(win, operation, span, &access, &route)
                : locate_fixed(&win->targets[rank], operation, span, &access, &route);
    if (!error && access.bytes > 0)
        error = dispatch(win, rank, &access, route);
    if (error || !operation->fetches)
        return error;

    /* What has no operand is only read. */
    access.action.op = REDUCE_NO_OP;
    access.bytes = buffer_bytes(target) - access.target.position;
    return access.bytes > 0 ? dispatch(win, rank, &access, route) : MPI_SUCCESS;
}
