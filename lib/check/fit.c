#include "lib/check/fit.h"

#include "lib/check/bounds.h"
#include "lib/check/members.h"
#include "lib/check/operands.h"
#include "lib/check/pointers.h"
#include "lib/inspect/watch.h"

static int has_buffers(const struct procedure *procedure, const char *question)
{
    (void)question;
    for (int i = 0; i < procedure->parameter_count; i++)
        if (strcmp(procedure->parameters[i].kind, "buffer") == 0)
            return true;
    return false;
}

/* NULL if there is none, as for a call from Fortran or from a library that is not checked. */
static const struct declaration *declaration_of(const struct declarations *declarations,
                                                const void *buffer)
{
    for (unsigned i = 0; buffer && i < declarations->count; i++)
        if (declarations->items[i].buffer == buffer)
            return &declarations->items[i];
    return NULL;
}

static void check_bytes(const struct visit *visit, const struct declarations *declarations,
                        const char *name)
{
    struct side side = {
        .name = name,
        .block_count = 1,
        .base = call_pointer(visit->call, name),
        .count = max64(call_number(visit->call, "size"), 0),
        .type = &dtype_byte,
    };
    if (side.base != MPI_BUFFER_AUTOMATIC)
        bounds_check(visit, &side, declaration_of(declarations, side.base));
}

void fit_enter(const struct visit *visit)
{
    const struct call *call = visit->call;
    if (!checked_runtime() || !call_ask(call, "has it buffers?", has_buffers))
        return;
    struct declarations declarations = checked_runtime()->take_declarations();
    if (call_is(call, "Win_create Win_attach"))
        check_bytes(visit, &declarations, "base");
    if (call_is(call, "Buffer_attach Comm_attach_buffer Session_attach_buffer"))
        check_bytes(visit, &declarations, "buffer");
    struct operands operands = operands_of(visit);
    for (int i = 0; i < operands.count; i++) {
        const struct side *side = &operands.items[i].side;
        const struct declaration *declaration = declaration_of(&declarations, side->base);
        if (declaration) {
            pointers_check(visit, side, declaration);
            members_check(visit, side, declaration);
        }
        bounds_check(visit, side, declaration);
    }
}
