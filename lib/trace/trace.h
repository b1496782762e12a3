/* Records calls, messages and communicators in this rank's log, for --trace and --report. */
#pragma once

/* Does nothing unless mpiexec wants a trace. */
void trace_start(void);
