/* Reads numbers, and the lines of files as people save them. */
#pragma once

#include "tools/mpiexec/reading/words.h"

/* True if all of `text` is a whole number in the range. */
bool text_to_number(const char *text, int minimum, int maximum, int *number);

/* The entry whose name is `typed`, or else the only one whose name starts with it, or NULL. Letter
 * case does not count. Each entry's first member is its name. */
const void *text_choose(const char *typed, const void *table, size_t count, size_t entry_bytes);
#define TEXT_CHOOSE(typed, table) text_choose(typed, table, ARRAY_LENGTH(table), sizeof *(table))

/* Handles the words of one line, or refuses. */
typedef bool line_reader(const struct words *line, void *context);

/* Calls `read` for each line that has words. Words are split as a shell splits them, with quotes,
 * `#` comments and a final backslash that continues the line. Any line ending and a byte-order
 * mark are accepted. A refusal gets the file's name and the line's number. */
bool text_read_lines(const char *name, const char *text, size_t bytes, line_reader *read,
                     void *context);
bool text_read_file(const char *path, line_reader *read, void *context);
