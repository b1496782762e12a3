/* Proves that ranks can never proceed, by the argument in shm/job/diagnosis.h. */
#pragma once

#include "tools/diagnose/world.h"

/* Call at each look, before the others. */
void deadlock_note_sleeps(struct world *world);

/* Whether every rank of the job is stuck or has ended. */
bool deadlock_holds_all(const struct world *worlds, int count);

/* Wakes the ranks that have slept for `looks`, which then sleep again and show their tickets. */
void deadlock_ask_for_tickets(const struct world *world, int looks);

/* Finds ranks that have slept for `looks` and that only each other can free, whatever the rest do.
 * Returns whether there are any. */
bool deadlock_holds_some(const struct world *world, int looks, struct rank_set *stuck);

/* Whether each rank has ended, or has slept or polled in vain for `looks`, and one of them polls.
 */
bool deadlock_seems_likely(const struct world *worlds, int count, int looks);
