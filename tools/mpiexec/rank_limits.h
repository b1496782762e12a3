/* Ends a job in which a rank prints too much, or uses too much memory. */
#pragma once

#include <stdint.h>

/* Call on each turn of the event loop, and once more when all output is read. Returns when it must
 * be called again. */
int64_t limits_look(void);
