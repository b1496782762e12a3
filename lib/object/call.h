/* The MPI call that this thread is in. */
#pragma once

#include "lib/object/impl.h"
#include "lib/object/lock.h"

#include <stdatomic.h>

enum { PROCEDURE_LARGE = 1, PROCEDURE_ANYTIME = 2, PROCEDURE_ON_FILES = 4 };

/* These two hold no pointer, so that loading the library touches none of them. */
struct parameter {
    char kind[24], name[32]; /* as in the API table; a longer kind is cut */
    uint8_t object_kind;     /* that it stands for, or OBJECT_NONE */
    bool is_indirect;        /* an output or an array */
};

struct procedure {
    char name[40];
    int parameter_count;
    unsigned flags;
    struct parameter parameters[];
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

/* NULL outside MPI. */
#define current_call (lock_user.call)

/* The process's state, which the lock orders. THREADED means that several threads may wait
 * at once. While NOT_READY or OBSERVED the lock favours nobody, so a call tests for neither.
 * STRICT lets no harmless mistake pass. */
enum { CALLS_NOT_READY = 1, CALLS_THREADED = 2, CALLS_OBSERVED = 4, CALLS_STRICT = 8 };
extern HIDDEN _Atomic unsigned call_detours;

void calls_set(unsigned detour, bool applies);

static inline bool calls_are(unsigned detours)
{
    return unlikely(atomic_load_explicit(&call_detours, memory_order_relaxed) & detours);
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
