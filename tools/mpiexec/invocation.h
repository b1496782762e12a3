/* A program made ready to start: its file, folder, arguments and environment. */
#pragma once

#include "tools/mpiexec/image.h"
#include "tools/mpiexec/plan/plan.h"

/* Who starts a world: mpiexec's caller, or a rank that spawns. */
struct origin {
    const char *directory; /* NULL for our own */
    char *const *environment;
};

struct invocation {
    char *path;      /* absolute if `directory` is set */
    char *directory; /* NULL for our own */
    const char *origin_directory, *search_path;
    struct words arguments, environment;
    struct image image;
};

/* Returns false with a refusal. Call invocation_free() either way. */
bool invocation_prepare(struct invocation *invocation, const struct program *program,
                        const struct program_options *common, const struct origin *origin);
void invocation_free(struct invocation *invocation);

/* The allocated path of the executable that `name` means, or NULL with errno set. A bare name
 * is looked for in -path and PATH first. Then comes the invocation's folder, and last the origin's.
 */
char *invocation_find(const struct invocation *invocation, const char *name);

/* Makes `wrapped` run the invocation's command through `wrapper`, whose words end with NULL. */
bool invocation_wrap(struct invocation *wrapped, const struct invocation *invocation,
                     char *const *wrapper);
