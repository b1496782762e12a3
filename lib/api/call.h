/* The frame that every binding puts around its implementation. */
#pragma once

#include "lib/abi/export.h"
#include "lib/api/impl.h"
#include "lib/runtime/lock.h"

#include <stdatomic.h>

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
    bool holds_subject;
    bool from_fortran;
};

#define CALL_INITIALIZER(about, values)                                                            \
    {                                                                                              \
        .procedure = &(about), .arguments = (values), .caller = __builtin_return_address(0)        \
    }

/* NULL outside MPI. */
extern THREAD_LOCAL struct call *current_call;

/* The process's state, which the lock orders. THREADED means that several threads may wait
 * at once. While NOT_READY or OBSERVED the lock favours nobody, so a call tests for neither. */
enum { CALLS_NOT_READY = 1, CALLS_THREADED = 2, CALLS_OBSERVED = 4 };
extern HIDDEN _Atomic unsigned call_detours;

void calls_set(unsigned detour, bool applies);

static inline bool calls_are(unsigned detours)
{
    return unlikely(atomic_load_explicit(&call_detours, memory_order_relaxed) & detours);
}

/* Sees every call, under the lock. The call runs only if `enter` returns MPI_SUCCESS. `leave` comes
 * before the error handler, may come without an `enter` for the call that installed it, and returns
 * the call's outcome. */
struct call_observer {
    int (*enter)(struct call *call);
    int (*leave)(struct call *call, int outcome);
};

void call_observe(const struct call_observer *observer);

int call_enter_slowly(struct call *call);
int call_leave_slowly(struct call *call, int outcome);

static inline int call_enter(struct call *call)
{
    call->outer = current_call;
    current_call = call;
    return lock_acquire_quickly() ? MPI_SUCCESS : call_enter_slowly(call);
}

static inline int call_leave(struct call *call, int outcome)
{
    if (likely(outcome == MPI_SUCCESS && lock_is_simply_held()))
        lock_let_go();
    else
        outcome = call_leave_slowly(call, outcome);
    current_call = call->outer;
    return outcome;
}

/* These go around a quick form, which has no frame. The second returns its argument. */
static inline bool call_enter_quickly(void)
{
    return lock_try_brief_hold();
}

static inline bool call_leave_quickly(bool is_done)
{
    lock_end_brief_hold();
    return is_done;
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
