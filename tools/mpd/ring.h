/* What stands in for a ring of daemons: a mark, and the user's running jobs.
 *
 * As with the real daemons, MPD_CON_EXT names a separate ring, which has the jobs that were
 * started with the same value, and MPD_TMPDIR says where the mark is kept. */
#pragma once

#include "tools/diagnose/listing.h"

bool ring_is_up(void);

/* Returns false with a refusal. */
bool ring_mark(bool up);

/* Calls `visit` for each world of the ring's jobs. Returns false with a refusal. */
bool ring_visit(void (*visit)(const struct listing *world, void *context), void *context);

/* Ends the job that a world belongs to, and waits until its ranks are gone. */
void ring_end_job(const struct listing *world);
