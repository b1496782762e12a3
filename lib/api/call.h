/* The frame that every binding puts around its implementation. */
#pragma once

#include "lib/abi/export.h"
#include "lib/api/impl.h"

#include <stdatomic.h>

#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

enum { PROCEDURE_LARGE = 1, PROCEDURE_ANYTIME = 2, PROCEDURE_ON_FILES = 4 };

struct procedure {
    const char *name;
    const char *parameters; /* "KIND NAME, ...", with a * after the kind of an output or array */
    unsigned flags;
};

struct call {
    const struct procedure *procedure;
    const int64_t *arguments; /* as the user passed them */
    const void *caller;       /* the return address */
    struct object *subject;   /* whose error handler applies, or NULL for the default */
    struct call *outer;       /* the call whose callback made this one */
    bool holds_lock;
    bool holds_subject;
    bool from_fortran;
};

#define CALL_INITIALIZER(about, values)                                                            \
    {                                                                                              \
        .procedure = &(about), .arguments = (values), .caller = __builtin_return_address(0)        \
    }

/* NULL outside MPI. */
extern THREAD_LOCAL struct call *current_call;

/* Reasons to leave the fast path, so that all of them together cost one test. */
enum { CALLS_NOT_READY = 1, CALLS_THREADED = 2, CALLS_OBSERVED = 4, CALLS_FROM_FORTRAN = 8 };
extern _Atomic unsigned call_detours;

static inline bool calls_are(unsigned detours)
{
    return unlikely(atomic_load_explicit(&call_detours, memory_order_relaxed) & detours);
}

/* Sees every call, under the lock. `leave` comes before the error handler, may come without an
 * `enter` for the call that installed it, and returns the call's outcome. */
struct call_observer {
    void (*enter)(struct call *call);
    int (*leave)(struct call *call, int outcome);
};

void call_observe(const struct call_observer *observer);

int call_enter_slowly(struct call *call);
int call_leave_slowly(struct call *call, int outcome);

static inline int call_enter(struct call *call)
{
    call->outer = current_call;
    current_call = call;
    return calls_are(~0U) ? call_enter_slowly(call) : MPI_SUCCESS;
}

static inline int call_leave(struct call *call, int outcome)
{
    if (unlikely(outcome != MPI_SUCCESS || call->holds_lock || call->holds_subject) ||
        calls_are(~0U))
        outcome = call_leave_slowly(call, outcome);
    current_call = call->outer;
    return outcome;
}

/* Sends the current call's failure to the error handler of `subject`, which may be NULL. */
void call_blame(struct object *subject);

static inline bool call_is_large(void)
{
    return current_call->procedure->flags & PROCEDURE_LARGE;
}

static inline bool call_is_from_fortran(void)
{
    return current_call->from_fortran;
}
