/* Tells a run's choices in the lines of the user's source. */
#pragma once

#include "tools/explore/run.h"

/* Indented lines. */
void story_print(FILE *out, const struct run *run, const struct script *script);
