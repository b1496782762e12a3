/* Puts a race into words, with what would order the two accesses. */
#pragma once

#include "lib/race/history.h"
#include "lib/rma/window.h"

/* The bytes are those of member `rank`. */
void race_report(const struct race *race, const struct win *win, int rank);
