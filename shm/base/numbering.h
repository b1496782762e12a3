/* Hands out small numbers for items, and finds an item by its number, each in constant time. */
#pragma once

#include "shm/base/base.h"

struct numbered {
    void *item; /* NULL in a free place */
    int next_free;
};

/* All zeros is empty. */
struct numbering {
    struct numbered *places;
    int count, capacity;
    int first_free; /* the last free place leads to `count` */
};

/* Returns the number that was given up last, or else the next from 0 up. */
int numbering_add(struct numbering *numbering, void *item);
void numbering_remove(struct numbering *numbering, int number);

/* NULL unless the number is in use. */
static inline void *numbering_find(const struct numbering *numbering, int64_t number)
{
    return number >= 0 && number < numbering->count ? numbering->places[number].item : NULL;
}
