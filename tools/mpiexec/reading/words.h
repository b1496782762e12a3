/* A growing list of strings that can be passed to exec. All zeros is an empty list. */
#pragma once

#include "shm/base/base.h"

struct words {
    char **items; /* owned; ends with NULL unless the list never held anything */
    int count, capacity;
};

/* Appends an allocated string, which the list then owns. */
void words_take(struct words *words, char *word);

/* These append copies. `list` ends with NULL, or is NULL. */
void words_add(struct words *words, const char *word);
void words_add_all(struct words *words, char *const *list);

void words_free(struct words *words);
