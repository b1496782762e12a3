/* Lists of numbers and of words. */
#pragma once

#include "support.h"

enum { MOST_NUMBERS = 1024 };

/* In rising order, without repeats. */
struct numbers {
    int count;
    int64_t items[MOST_NUMBERS];
};

struct words {
    int count;
    const char **items;
};

void words_add(struct words *words, const char *word);

/* Returns the index of a word, which is added if it is new. */
int words_index(struct words *words, const char *word);

void numbers_add(struct numbers *numbers, int64_t number);

/* Adds `first`, its multiples by powers of `factor` below `last`, and `last`. */
void numbers_add_range(struct numbers *numbers, int64_t first, int64_t last, int64_t factor);
