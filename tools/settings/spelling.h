/* Finds what a user probably meant to type. */
#pragma once

#include <stdbool.h>

/* The fewest insertions, deletions and replacements between two words, ignoring letter case. */
int spelling_distance(const char *typed, const char *known);

/* Whether a slip of the fingers could have made one of the other: about a letter in three. */
bool spelling_is_near(const char *typed, const char *known);
