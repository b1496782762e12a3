/* Gets a pinned choice its option, when all ranks have stopped short of it.
 *
 * That takes buffering, and as little as possible, so that the run still shows a deadlock that
 * needs some sends to be buffered and others not. So one rank is released at a time: the first
 * that can be, along the chain of waits from the rank that the choice awaits. */
#pragma once

#include <stdbool.h>

struct demand {
    bool is_pinned, is_polling;
    int awaited; /* by a pinned choice; negative if no one rank is */
};

/* Before each sleep, while any choice is pinned. */
void demand_publish(struct demand demand);

/* In a round. Asks another rank to go on, or returns false if none can. */
bool demand_progress(void);

/* In a round. Releases this rank if it was asked to, and tells whether it was. */
bool demand_serve(void);
