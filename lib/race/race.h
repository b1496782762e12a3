/* Finds accesses to window memory that nothing orders, however far apart in time they ran.
 *
 * Each rank has a vector clock (clock.h), which messages, collectives and the calls that
 * synchronize a window pass on. Each rank's memory has a history of who accessed it and when that
 * was complete (history.h). A new access races with an old one that conflicts with it, unless its
 * rank's clock has reached the old one's completion.
 *
 * Where the order is not known exactly, more is assumed. That can hide a race, and never makes
 * one up. */
#pragma once

/* Does nothing without --check. Comes before a listener that makes collectives wait. */
void race_start(void);
