#include "lib/rma/operation.h"

#include "lib/comm/comm.h"
#include "lib/datatype/datatype.h"
#include "lib/object/checks.h"
#include "lib/rma/courier.h"
#include "lib/rma/epoch.h"

#include <inttypes.h>

static int measure(struct buffer buffer, int64_t *bytes)
{
    int64_t reach;
    *bytes = 0;
    if (buffer.type && (__builtin_mul_overflow(buffer.count, buffer.type->size, bytes) ||
                        __builtin_mul_overflow(buffer.count, buffer.type->extent, &reach)))
        return fail(MPI_ERR_COUNT, "a count of %" PRId64 " is more than memory can hold",
                    buffer.count);
    return MPI_SUCCESS;
}

static int check_fit(const char *source, int64_t bytes, const char *destination, int64_t room)
{
    if (likely(bytes <= room))
        return MPI_SUCCESS;
    return fail(MPI_ERR_TRUNCATE,
                "the %s buffer has %" PRId64 " bytes, and the %s buffer only %" PRId64 "\n"
                "  Give counts and datatypes that describe the same data.",
                source, bytes, destination, room);
}

/* As in a message, the source may be shorter than its destination. */
static int check_sizes(const struct operation *operation, int64_t *operand_bytes,
                       int64_t *target_bytes)
{
    int64_t result_bytes;
    int error = measure(operation->operand, operand_bytes);
    if (!error)
        error = measure(operation->target, target_bytes);
    if (!error)
        error = measure(operation->result, &result_bytes);
    if (!error)
        error = check_fit("origin", *operand_bytes, "target", *target_bytes);
    if (!error && operation->action.fetches)
        error = check_fit("target", *target_bytes,
                          operation->action.verb == VERB_GET ? "origin" : "result", result_bytes);
    return error;
}

/* Opens the target cursor on the address that `base` has for whoever does the work. */
static void aim(struct access *access, struct buffer target, uintptr_t base)
{
    target.base = (void *)base;
    cursor_open(&access->target, target);
}

/* The ways to a target's memory. */
enum route {
    ROUTE_DIRECT,
    ROUTE_COURIER,
    /* Over several regions, some of which later operations may reach directly and sooner. */
    ROUTE_COURIER_AT_ONCE,
};

static int locate_fixed(const struct target *target, const struct operation *operation,
                        struct access *access, enum route *route)
{
    if (operation->displacement < 0)
        return reject_negative(MPI_ERR_DISP, operation->displacement, "target_disp");
    struct run span = dtype_span(operation->target.type, operation->target.count);
    int64_t offset;
    int64_t first;
    if (__builtin_mul_overflow(operation->displacement, target->disp_unit, &offset) ||
        __builtin_add_overflow(offset, span.offset, &first) || first < 0 ||
        span.bytes > target->size - first)
        return fail(MPI_ERR_RMA_RANGE,
                    "%" PRId64 " bytes at target_disp %" PRId64 " do not lie in the window\n"
                    "  Rank %d exposes %" PRId64 " bytes, and its disp_unit is %" PRId64 ".",
                    span.bytes, operation->displacement, operation->rank, target->size,
                    target->disp_unit);
    access->lowest = target->address + (uintptr_t)first;
    access->span = span.bytes;
    *route = target->memory ? ROUTE_DIRECT : ROUTE_COURIER;
    aim(access, operation->target,
        (target->memory ? (uintptr_t)target->memory : target->address) + (uintptr_t)offset);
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

static int locate_attached(struct win *win, const struct operation *operation,
                           struct access *access, enum route *route)
{
    int rank = operation->rank;
    struct run span = dtype_span(operation->target.type, operation->target.count);
    uintptr_t base = (uintptr_t)operation->displacement;
    access->lowest = base + (uintptr_t)span.offset;
    access->span = span.bytes;
    aim(access, operation->target, base);

    const struct region *region = region_at(win, rank, access->lowest);
    if (!region || span.bytes > bytes_from(region, access->lowest)) {
        *route = rank == win->rank ? ROUTE_DIRECT : ROUTE_COURIER_AT_ONCE;
        return check_attached(win, rank, access->target, buffer_bytes(operation->target));
    }
    *route = rank == win->rank ? ROUTE_DIRECT : ROUTE_COURIER;
    if (*route == ROUTE_COURIER && region->memory) {
        void *memory = segment_at(win->comm->peers[rank]->segment, region->memory);
        aim(access, operation->target, (uintptr_t)memory + (base - region->address));
        *route = ROUTE_DIRECT;
    }
    return MPI_SUCCESS;
}

static int dispatch(const struct target *target, struct access *access, enum route route)
{
    if (route == ROUTE_DIRECT) {
        access_perform(access, target->control);
        return MPI_SUCCESS;
    }
    int error = courier_send(target->courier, access, target->control_offset);
    if (route == ROUTE_COURIER_AT_ONCE)
        courier_complete(target->courier);
    return error;
}

int operation_start(struct win *win, const struct operation *operation)
{
    if (!win_has_rank(win, operation->rank))
        return win_check_null_rank(win, operation->rank, "target_rank");
    int64_t operand_bytes;
    int64_t target_bytes;
    int error = check_sizes(operation, &operand_bytes, &target_bytes);
    if (!error)
        error = epoch_admit(win, operation->rank);
    if (error || target_bytes == 0)
        return error;

    struct target *target = &win->targets[operation->rank];
    struct access access = {.action = operation->action, .bytes = operand_bytes};
    enum route route = ROUTE_DIRECT;
    error = win->flavor == MPI_WIN_FLAVOR_DYNAMIC
                ? locate_attached(win, operation, &access, &route)
                : locate_fixed(target, operation, &access, &route);
    if (error)
        return error;
    if (operation->action.fetches)
        cursor_open(&access.result, operation->result);
    if (operand_bytes > 0) {
        cursor_open(&access.operand, operation->operand);
        error = dispatch(target, &access, route);
    }
    if (error || !operation->action.fetches || operand_bytes == target_bytes)
        return error;

    /* What has no operand is only read. */
    access.action.op = REDUCE_NO_OP;
    access.bytes = target_bytes - operand_bytes;
    return dispatch(target, &access, route);
}
