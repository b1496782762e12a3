#include "lib/rma/operation.h"

#include <inttypes.h>

int operation_reject_sizes(enum verb verb, struct buffer operand, struct buffer target,
                           struct buffer result)
{
    const struct buffer buffers[] = {operand, target, result};
    const char *names[] = {"origin", "target", verb == VERB_GET ? "origin" : "result"};
    int64_t bytes[ARRAY_LENGTH(buffers)];
    for (size_t i = 0; i < ARRAY_LENGTH(buffers); i++)
        if (!operation_measure(buffers[i], &bytes[i]))
            return fail(MPI_ERR_COUNT, "a count of %" PRId64 " is more than memory can hold",
                        buffers[i].count);
    int source = bytes[0] > bytes[1] ? 0 : 1;
    return fail(MPI_ERR_TRUNCATE,
                "the %s buffer has %" PRId64 " bytes, and the %s buffer only %" PRId64 "\n"
                "  Give counts and datatypes that describe the same data.",
                names[source], bytes[source], names[source + 1], bytes[source + 1]);
}

int operation_reject_range(const struct win *win, int rank, int64_t displacement, int64_t bytes)
{
    if (displacement < 0)
        return reject_negative(MPI_ERR_DISP, displacement, "target_disp");
    return fail(MPI_ERR_RMA_RANGE,
                "%" PRId64 " bytes at target_disp %" PRId64 " do not lie in the window\n"
                "  Rank %d exposes %" PRId64 " bytes, and its disp_unit is %" PRId64 ".",
                bytes, displacement, rank, win->targets[rank].size, win->targets[rank].disp_unit);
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
static int check_attached(struct win *win, int rank, struct buffer target)
{
    struct cursor cursor;
    cursor_open(&cursor, target);
    int64_t bytes = buffer_bytes(target);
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

int operation_locate_attached(struct win *win, int rank, int64_t displacement, struct buffer target,
                              struct location *location)
{
    uintptr_t address = (uintptr_t)displacement;
    *location = (struct location){address, address, .is_remote = rank != win->rank};
    struct run span = dtype_span(target.type, target.count);
    uintptr_t lowest = address + (uintptr_t)span.offset;
    const struct region *region = region_at(win, rank, lowest);
    if (!region || span.bytes > bytes_from(region, lowest)) {
        location->is_urgent = true;
        target.base = (void *)address;
        return check_attached(win, rank, target);
    }
    if (location->is_remote && region->memory) {
        void *memory = segment_at(win->comm->peers[rank]->segment, region->memory);
        location->base = (uintptr_t)memory + (address - region->address);
        location->is_remote = false;
    }
    return MPI_SUCCESS;
}
