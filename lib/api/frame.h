/* The frame that every binding puts around its implementation. */
#pragma once

#include "lib/object/call.h"
#include "lib/object/export.h"

#define CALL_INITIALIZER(about, values)                                                            \
    {                                                                                              \
        .procedure = &(about), .arguments = (values), .caller = __builtin_return_address(0)        \
    }

/* These find the call in `current_call`, so that a binding need not keep its address. */
int call_enter_slowly(void);
int call_leave_slowly(int outcome);

/* Call call_enter_slowly() if this returns false. */
static inline bool call_enter(struct call *call)
{
    call->outer = current_call;
    current_call = call;
    return lock_acquire_quickly();
}

static inline int call_leave(struct call *call, int outcome)
{
    if (likely(outcome == MPI_SUCCESS && lock_is_simply_held()))
        lock_let_go();
    else
        outcome = call_leave_slowly(outcome);
    current_call = call->outer;
    return outcome;
}

/* Runs the handler that applies to the failed call. Returns the code for the call to return,
 * which a user's handler may have changed. */
int call_raise(const struct call *call, int error_code);
