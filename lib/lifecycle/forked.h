/* A forked child is no rank, though it inherits one's state, and exit handlers that use it.
 * It may ask local questions. What would reach the job's shared memory never runs. */
#pragma once

void forked_restrict_calls(void);
