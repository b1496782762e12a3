/* Reads the text files of /proc and /sys. A missing file counts as an empty one. */
#pragma once

#include "shm/base/base.h"

/* Reads as much as fits and ends it with a NUL. Returns the length. */
size_t kernel_text(char *text, size_t capacity, const char *path_format, ...) PRINTF_LIKE(3);

/* The number that follows `label` at the start of a line, or 0. */
int64_t kernel_number(const char *label, const char *path_format, ...) PRINTF_LIKE(2);
