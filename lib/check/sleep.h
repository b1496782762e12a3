/* A rank's side of deadlock detection, which shm/diagnosis.h describes. */
#pragma once

#include <stdint.h>

/* Call these with the lock held, around a pause in stage WAIT_SLEEP. */
void sleep_begin(uint32_t armed);
void sleep_end(uint32_t armed);
