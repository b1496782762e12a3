/* Ends a deadlock that --check has made, as lib/check/buffering.h describes. */
#pragma once

#include "tools/diagnose/world.h"

/* For a deadlocked world that was asked for its activities. Marks a call that could buffer and that
 * is part of a cycle of waits, and wakes its rank. Returns false if none is left. */
bool relief_give(const struct world *world);
