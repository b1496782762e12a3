/* Turns the report on a job that is stuck into a finding, at the place of one rank. */
#pragma once

#include "tools/diagnose/diagnose.h"
#include "tools/diagnose/world.h"

/* The worlds were asked for their activities. `suspects` is NULL, or holds the ranks to choose
 * from. */
struct culprit culprit_record(const char *kind, const char *report, const struct world *worlds,
                              int count, const struct rank_set *suspects);
