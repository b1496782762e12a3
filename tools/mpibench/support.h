/* Errors, memory and text. mpibench shares no code with the library, so that any MPI builds it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define LENGTH(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define PRINTF_LIKE(position) __attribute__((format(printf, position, position + 1)))

enum { KIB = 1 << 10, MIB = 1 << 20, GIB = 1 << 30, CACHE_LINE = 64 };

int world_rank(void);
int world_size(void);

/* For a mistake of the user's. All other ranks must refuse too, or be on their way to finalize. */
PRINTF_LIKE(1) _Noreturn void refuse(const char *format, ...);

/* For a failure that the other ranks do not know of. */
PRINTF_LIKE(1) _Noreturn void abort_job(const char *format, ...);

/* Writes a line on standard error. */
PRINTF_LIKE(1) void warn(const char *format, ...);

/* Returns its argument unless that is NULL. */
void *need_memory(void *memory);

/* The memory is zeroed. */
void *allocate(size_t count, size_t item_bytes);

/* Makes room in an array of `count` items for one more. */
void *grow(void *array, int count, size_t item_bytes);

/* The text lasts as long as the program. */
PRINTF_LIKE(1) char *format_text(const char *format, ...);

/* Removes outer white space in place. */
char *trim(char *text);

/* Changes the text in place, and returns it. */
char *lower(char *text);

/* A copy of the first line, with single spaces between its words of printable ASCII. */
char *tidy_line(const char *text);

/* Puts the separator only between two texts that are neither NULL nor empty. */
const char *join_texts(const char *first, const char *separator, const char *second);

/* Whether it is one line of UTF-8, which every format can hold. */
bool is_plain_text(const char *text);

bool has_suffix(const char *text, const char *suffix);

/* A number for people to read. */
struct figure {
    char text[32];
};

struct figure figure_of_bytes(int64_t bytes);

/* With three significant digits or more, and no exponent. */
struct figure figure_of(double value);
