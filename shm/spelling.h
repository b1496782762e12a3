/* Finds what a user probably meant to type. */
#pragma once

/* The fewest insertions, deletions and replacements between two words, ignoring letter case. */
int spelling_distance(const char *typed, const char *known);
