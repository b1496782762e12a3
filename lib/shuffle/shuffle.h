/* --shuffle: makes the choices that timing would otherwise make, from a seed.
 *
 * Wildcard receives and probes, and MPI_Waitany, are held back until every rank sleeps. The
 * candidates then depend on the program alone. The last rank to fall asleep ends the round, and
 * each rank that has a choice makes one before it looks at its rings again. */
#pragma once

#include "lib/inspect/proxy.h"

/* The transfers of proxies, oldest first. */
extern struct list held_receives;

/* Does nothing unless the user gave a seed. */
void shuffle_start(void);

/* The steps of a long sleep: before and after it is counted, and on waking. */
void shuffle_publish_choice(void);
void shuffle_end_round_if_last(void);
void shuffle_choose_if_due(void);
