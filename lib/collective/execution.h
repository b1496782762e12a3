/* Takes the steps of a run. */
#pragma once

#include "lib/collective/run.h"

/* Runs it to its end. */
int execution_block(struct coll_run *run);

/* Makes its request, and starts it unless it is persistent. The request releases the run, and a
 * persistent one leaves its board too. */
struct request *execution_request(struct coll_run *run);
