/* The names by which lib/rma still announces. */
#pragma once

#include "lib/p2p/progress.h"

#define watch_outside_help(change) ANNOUNCE(outside_help, change)
