#include "lib/object/call.h"

_Atomic unsigned call_detours = CALLS_NOT_READY;

void calls_set(unsigned detour, bool applies)
{
    if (applies)
        atomic_fetch_or_explicit(&call_detours, detour, memory_order_relaxed);
    else
        atomic_fetch_and_explicit(&call_detours, ~detour, memory_order_relaxed);
    lock_allow_favour(!calls_are(CALLS_NOT_READY | CALLS_OBSERVED));
}

void call_blame(struct object *subject)
{
    if (subject)
        object_retain(subject);
    if (current_call->holds_subject)
        object_release(current_call->subject);
    current_call->subject = subject;
    current_call->holds_subject = subject != NULL;
    lock_insist_on_slow_release();
}
