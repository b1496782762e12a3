#include "lists.h"

#include <string.h>

void words_add(struct words *words, const char *word)
{
    words->items = grow(words->items, words->count, sizeof *words->items);
    words->items[words->count++] = word;
}

int words_index(struct words *words, const char *word)
{
    for (int i = 0; i < words->count; i++)
        if (strcmp(words->items[i], word) == 0)
            return i;
    words_add(words, word);
    return words->count - 1;
}

void numbers_add(struct numbers *numbers, int64_t number)
{
    int index = 0;
    while (index < numbers->count && numbers->items[index] < number)
        index++;
    if (index < numbers->count && numbers->items[index] == number)
        return;
    if (numbers->count == MOST_NUMBERS)
        refuse("a list may have at most %d numbers", MOST_NUMBERS);
    memmove(&numbers->items[index + 1], &numbers->items[index],
            (size_t)(numbers->count++ - index) * sizeof number);
    numbers->items[index] = number;
}

void numbers_add_range(struct numbers *numbers, int64_t first, int64_t last, int64_t factor)
{
    for (int64_t number = first; number < last; number = number ? number * factor : 1)
        numbers_add(numbers, number);
    numbers_add(numbers, last);
}
