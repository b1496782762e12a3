#pragma once

#include "lib/object/call.h"
#include "shm/job/diagnosis.h"

/* The ranks that can end a call which is about to sleep. It errs towards NEEDS_UNKNOWN, since a
 * deadlock report rests on it. */
struct needs needs_of(const struct call *call);
