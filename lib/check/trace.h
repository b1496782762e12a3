/* Records calls, messages and communicators in this rank's log, for --trace and --report. */
#pragma once

#include "lib/check/visit.h"
#include "lib/p2p/transfer.h"

void trace_start(void);
void trace_enter(const struct visit *visit);
void trace_leave(const struct visit *visit, bool succeeded);

void trace_sending(const struct peer *receiver, int64_t bytes, struct note *note);
void trace_received(const struct transfer *receive, const struct note *note);

/* These do nothing unless there is a trace. A thread waits from when it finds nothing to do, and
 * counts the time after each pause. */
void trace_begin_waiting(void);
void trace_count_waiting(void);
void trace_comm_renamed(const struct comm *comm);
