/* --check lets no send or collective rely on buffering, so one that does is a deadlock. If the job
 * is to go on past findings, mpiexec then marks that call's site, and it may buffer after all. */
#pragma once

#include "lib/inspect/proxy.h"

/* Makes a standard send wait for its receive, unless its site is marked. The standard lets any
 * send do so, and a correct program cannot tell. */
void buffering_withhold(struct proxy *send);

/* For a collective that left without the others, or a send without its receive. */
void buffering_report(const struct site *site);

void buffering_start(void);
