/* In a checked program, compares each buffer with the variable or block that it lies in. */
#pragma once

#include "lib/check/visit.h"

/* Comes before the call, which a misfit may crash. */
void fit_enter(const struct visit *visit);
