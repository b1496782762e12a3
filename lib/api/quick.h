/* Where the procedures that the API table marks `quick` have their quick forms. */
#pragma once

#include "lib/rma/quick_operations.h"
#include "lib/rma/quick_passive.h"
