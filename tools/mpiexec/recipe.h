/* A program made ready to start: its file, folder, arguments and environment. */
#pragma once

#include "tools/mpiexec/image.h"
#include "tools/mpiexec/plan.h"

/* Who starts a world: mpiexec's caller, or a rank that spawns. */
struct origin {
    const char *directory; /* NULL for our own */
    char *const *environment;
};

struct recipe {
    char *path;      /* absolute if `directory` is set */
    char *directory; /* NULL for our own */
    const char *origin_directory, *search_path;
    struct words arguments, environment;
    struct image image;
};

/* Returns false with a refusal. Call recipe_free() either way. */
bool recipe_prepare(struct recipe *recipe, const struct program *program,
                    const struct surroundings *common, const struct origin *origin);
void recipe_free(struct recipe *recipe);

/* The allocated path of the executable that `name` means, or NULL with errno set. A bare name
 * is looked for in -path and PATH first. Then comes the recipe's folder, and last the origin's. */
char *recipe_find(const struct recipe *recipe, const char *name);

/* Makes `wrapped` run the recipe's command through `wrapper`, whose words end with NULL. */
bool recipe_wrap(struct recipe *wrapped, const struct recipe *recipe, char *const *wrapper);
