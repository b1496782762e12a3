/* Counts the data of collectives and RMA, which makes no messages of the program's. */
#pragma once

#include "lib/object/call.h"
#include "shm/job/trace_log.h"

/* For a call that has succeeded. Adds to `sent`, and returns the bytes that count for its site. */
int64_t volume_count(const struct call *call, struct trace_traffic *sent);
