#include "lib/race/buffers.h"

#include "lib/check/operands.h"
#include "lib/race/followers.h"
#include "lib/race/memory.h"

bool buffer_is_in_window(struct buffer buffer)
{
    if (!memory_has_windows() || buffer_bytes(buffer) == 0)
        return false;
    struct run span = dtype_span(buffer.type, buffer.count);
    span.offset += (int64_t)(uintptr_t)buffer.base;
    return memory_is_in_window(span);
}

void buffer_record(struct buffer buffer, int64_t bytes, shm_offset site, bool writes)
{
    if (!buffer_is_in_window(buffer))
        return;
    struct comb_walk walk = comb_walk_start(buffer, min64(bytes, buffer_bytes(buffer)), 1);
    for (struct comb comb; comb_walk_next(&walk, &comb);)
        memory_access(local_access(site, writes), comb);
}

enum { MAY_READ = 1, MAY_WRITE = 2 };

/* Messages are seen when they move, and so are left out here. */
static int find_uses(const struct procedure *procedure, const char *question)
{
    (void)question;
    if (procedure_is_persistent(procedure) || procedure_find(procedure, "tag") >= 0 ||
        procedure_is(procedure, "Sendrecv* Isendrecv* Mrecv Imrecv"))
        return 0;
    int uses = procedure_is(procedure, "Bcast Ibcast") ? MAY_READ : 0;
    for (int i = 0; i < procedure->parameter_count; i++)
        if (strcmp(procedure->parameters[i].kind, "buffer") == 0)
            uses |= procedure->parameters[i].is_indirect ? MAY_WRITE : MAY_READ;
    return uses;
}

static void record_operands(struct call *call, bool writes)
{
    if (!memory_has_windows() ||
        !(call_ask(call, "which buffers?", find_uses) & (writes ? MAY_WRITE : MAY_READ)))
        return;
    struct operands operands = operands_of(&(struct visit){.call = call});
    for (int i = 0; i < operands.count; i++) {
        struct block_walk walk = {.side = &operands.items[i].side};
        struct buffer block;
        while (operands.items[i].is_written == writes && block_walk_next(&walk, &block))
            if (buffer_is_in_window(block))
                buffer_record(block, INT64_MAX, site_of(call)->self, writes);
    }
}

void buffers_enter(struct call *call)
{
    record_operands(call, false);
}

/* What a nonblocking collective receives comes after an order that is not known yet. */
void buffers_leave(struct call *call)
{
    if (!call_has(call, "request") || !collective_form_of(call))
        record_operands(call, true);
}
