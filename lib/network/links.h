/* How long data takes: the G of LogGP, on links that the ranks of a node share.
 *
 * A message spends its latency before it comes to the links, and not between them. That gives the
 * same times, and lets nothing that a rank does touch another sooner than one latency later. */
#pragma once

#include "lib/network/event.h"

/* Takes an event that is on its way one stage on. It needs the calendar's lock. */
void links_carry(struct event event);
