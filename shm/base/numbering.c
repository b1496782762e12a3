#include "shm/base/numbering.h"

static void add_place(struct numbering *numbering)
{
    if (numbering->count == numbering->capacity) {
        numbering->capacity = 2 * numbering->capacity + 1;
        numbering->places =
            reallocate(numbering->places, (size_t)numbering->capacity * sizeof *numbering->places);
    }
    numbering->places[numbering->count].next_free = numbering->count + 1;
    numbering->count++;
}

int numbering_add(struct numbering *numbering, void *item)
{
    int number = numbering->first_free;
    if (number == numbering->count)
        add_place(numbering);
    numbering->first_free = numbering->places[number].next_free;
    numbering->places[number].item = item;
    return number;
}

void numbering_remove(struct numbering *numbering, int number)
{
    numbering->places[number] = (struct numbered){NULL, numbering->first_free};
    numbering->first_free = number;
}
