#pragma once

#include "lib/object/call.h"
#include "shm/job/diagnosis.h"

/* Where this rank stands while its only thread sleeps in `call`.
 * It visits every communicator and window, so it is not for each sleep. */
struct tickets tickets_of(const struct call *call);
