/* Patterns for tags and file names: %r is the rank, %h the host, %w the world counted from 1,
 * %g the world counted from 0, %p MPICH's proxy, which is 0, %t the seconds since the start, %T the
 * date and time, and %% a percent sign. Results are allocated. */
#pragma once

#include <stdbool.h>

char *pattern_expand(const char *pattern, int world, int rank);

/* A pattern made of `text`, taken literally, and then `pattern`. */
char *pattern_after(const char *text, const char *pattern);

bool pattern_depends_on_rank(const char *pattern);
