/* Runs a collective as a schedule of messages. */
#pragma once

#include "coll/catalog.h"
#include "lib/collective/collective.h"

/* `number` tells it from the communicator's other schedules of the same form. */
int execution_launch(const struct collective *collective, const struct algorithm *algorithm,
                     bool ends_with_barrier, struct form form, uint64_t number);
