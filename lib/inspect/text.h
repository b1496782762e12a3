/* Builds text in a buffer of fixed size. What does not fit is dropped. */
#pragma once

#include "shm/base/base.h"

struct text {
    char *next, *end;
};

/* Empties the array, and gives the text that fills it. */
#define TEXT_IN(array) text_in(array, sizeof(array))

static inline struct text text_in(char *buffer, size_t bytes)
{
    buffer[0] = '\0';
    return (struct text){buffer, buffer + bytes};
}

void text_add(struct text *text, const char *format, ...) PRINTF_LIKE(2);

/* Adds a name that the user chose, with a ? for each character that would act on a terminal. */
void text_add_name(struct text *text, const char *name);
