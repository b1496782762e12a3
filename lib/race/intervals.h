/* A set of byte ranges that may overlap, in an array that several processes share.
 *
 * It is a treap in the order of the ranges' starts (Seidel and Aragon, 1996), whose nodes know the
 * highest end below them. Finding k overlaps among n ranges takes about k + log n steps. */
#pragma once

#include "shm/base/base.h"

/* Links are indices, and index 0 stands for none. */
struct interval {
    int64_t start, end;
    int64_t highest_end;
    uint32_t left, right;
};

/* These return the new root. A range must not change while it is in the set. */
uint32_t intervals_insert(struct interval *nodes, uint32_t root, uint32_t index);
uint32_t intervals_remove(struct interval *nodes, uint32_t root, uint32_t index);

/* Writes the indices of the ranges that overlap this one to `found`, and returns how many. */
uint32_t intervals_find(const struct interval *nodes, uint32_t root, int64_t start, int64_t end,
                        uint32_t *found);
