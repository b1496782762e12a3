/* What an executable file says about how it is loaded. */
#pragma once

#include "shm/words.h"

/* All empty for a script, a static program or an unreadable file. */
struct image {
    bool is_plain_text; /* a script with no "#!" line */
    char *loader;
    char *runpath;
    struct words needed;
};

void image_read(struct image *image, const char *path);
void image_free(struct image *image);

/* Asks the loader what the program would load. Adds a line "NAME => PATH ..." for each library. */
void image_list_libraries(const struct image *image, const char *path, char *const *environment,
                          struct words *lines);
