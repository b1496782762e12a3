/* Runs a collective as a schedule of messages. */
#pragma once

#include "coll/catalog.h"
#include "lib/collective/collective.h"

int execution_launch(const struct collective *collective, const struct algorithm *algorithm,
                     struct form form);
