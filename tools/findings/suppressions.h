/* The findings that the user has chosen to pass over. */
#pragma once

#include "tools/findings/finding.h"

/* Ends the process with a message that names a bad line. */
void suppressions_read(const char *path);

bool suppressions_cover(const struct finding *finding);

/* Prints the lines that would cover the findings which can be suppressed. */
void suppressions_propose(FILE *out, const struct finding_list *list);
