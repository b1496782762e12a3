/* What the simulation needs to know of a procedure. It is one question for all, since a rank that
 * shares its core with hundreds finds nothing of its own in the cache. */
#pragma once

#include "lib/inspect/arguments.h"

enum {
    CALL_IS_LOCAL = 1,
    CALL_IS_BLIND = 2, /* it cannot tell whether news came before it or after */
    CALL_POLLS = 4,
    CALL_IS_ON_WINDOW = 8,
    CALL_TAKES_ANY = 16, /* one of several requests */
    CALL_MOVES_SHARED_POINTER = 32,
};

int procedure_traits(const struct procedure *procedure, const char *question);

static inline int call_traits(const struct call *call)
{
    return calls_are(CALLS_NOT_READY) ? CALL_IS_LOCAL
                                      : call_ask(call, "which traits?", procedure_traits);
}
