/* Keeps what the compiler knows of a buffer argument, until the MPI call that gets it begins. */
#include "tools/checked/runtime.h"

static THREAD_LOCAL struct declarations pending;

/* include/checked/calls.h.in has the programs' side of this. */
HOOK(void *, ringmpi_declare_buffer, void *buffer, size_t bytes, const char *type,
     const char *expression)
{
    /* A profiling layer may swallow calls, so these are the latest ones. */
    pending.items[pending.count++ % MAX_DECLARATIONS] =
        (struct declaration){buffer, bytes, type, expression, CALLER};
    return buffer;
}

static struct declarations take_declarations(void)
{
    struct declarations taken = pending;
    taken.count = taken.count < MAX_DECLARATIONS ? taken.count : MAX_DECLARATIONS;
    pending.count = 0;
    return taken;
}

__attribute__((constructor)) static void offer_declarations(void)
{
    shared.take_declarations = take_declarations;
}
