/* The standard's hints for windows, which the library remembers and has no need of. */
#pragma once

#include "lib/info/info.h"

/* The defaults, changed by what is valid in `info`, which may be NULL. */
struct info *win_hints_create(const struct info *info);
