#include "tools/mpiexec/reading/words.h"

#include <stdlib.h>

void words_take(struct words *words, char *word)
{
    if (words->count + 2 > words->capacity) {
        words->capacity = 2 * words->capacity + 16;
        words->items = reallocate(words->items, (size_t)words->capacity * sizeof *words->items);
    }
    words->items[words->count++] = word;
    words->items[words->count] = NULL;
}

void words_add(struct words *words, const char *word)
{
    words_take(words, copy_string(word));
}

void words_add_all(struct words *words, char *const *list)
{
    for (; list && *list; list++)
        words_add(words, *list);
}

void words_free(struct words *words)
{
    for (int i = 0; i < words->count; i++)
        free(words->items[i]);
    free(words->items);
    *words = (struct words){0};
}
