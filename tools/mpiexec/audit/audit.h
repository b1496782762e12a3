/* What the parts of the audit module share. */
#pragma once

#include "tools/mpiexec/sonames.h"

#include <link.h>

/* PATH_MAX, which a freestanding <limits.h> lacks. */
enum { PATH_BYTES = 4096 };

/* A path, or any other text. What does not fit is left out. */
struct line {
    size_t length;
    char text[PATH_BYTES];
};

void line_start(struct line *line, const char *text);
void line_add(struct line *line, const char *text);
void line_add_part(struct line *line, const char *text, size_t length);

bool file_exists(const char *path);

/* Sets `name` to the file name at the end of a chain of symbolic links. */
void file_final_name(const char *path, struct line *name);

/* NULL if the object has none. */
const char *object_soname(const struct link_map *object);

bool object_needs(const struct link_map *object, bool (*is_wanted)(const char *library));

/* Whether the object imports or exports a symbol whose name starts like this. */
bool object_mentions(const struct link_map *object, const char *prefix);

/* Ends the process, with a message that names the file between two texts. */
_Noreturn void stop(const char *before, const char *path, const char *after);
