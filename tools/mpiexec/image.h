/* What an executable file says about how it is loaded. */
#pragma once

#include "shm/base/base.h"

/* All empty for a script, a static program or an unreadable file. */
struct image {
    bool is_plain_text; /* a script with no "#!" line */
    char *runpath;
};

void image_read(struct image *image, const char *path);
void image_free(struct image *image);
