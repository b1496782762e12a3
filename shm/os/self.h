/* What the system knows about this process and the code that it has loaded. */
#pragma once

#include "shm/base/base.h"

#include <unistd.h> /* for `environ`, which other systems leave to the program to declare */

/* The program as it was started, and the same without its folder. */
const char *program_path(void);
const char *program_name(void);

/* The program and its arguments, each with its NUL, as far as they fit. Returns the length. */
size_t program_command_line(char *text, size_t capacity);

/* Whether this process is killed when its parent ends. */
bool program_dies_with_parent(void);

/* Unpredictable bytes, 256 at most. Returns false with errno set. */
bool random_fill(void *data, size_t bytes);

/* A module is the executable or a library. Writes the path of the one that holds `address`, or an
 * empty string, and returns the address as the linker saw it. Allocates nothing. */
uint64_t module_find(const void *address, char *path, size_t capacity);

/* Never 0. It changes when a library is loaded or unloaded. */
uint64_t modules_version(void);

/* Whether a module imports or exports a name with `text` in it. Those whose file's name starts with
 * `ignored` do not count. */
bool modules_mention(const char *text, const char *ignored);
