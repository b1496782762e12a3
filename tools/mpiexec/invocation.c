#include "tools/mpiexec/invocation.h"

#include "tools/mpiexec/plan/environment.h"
#include "tools/mpiexec/reading/refusal.h"

#include <errno.h>
#include <paths.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* `folder` is NULL for our own. */
static char *path_from(const char *folder, const char *name)
{
    return *name == '/' ? copy_string(name) : format_string("%s/%s", folder ? folder : ".", name);
}

/* Keeps `path` if it can be run. Otherwise notes a cause more telling than its absence. */
static char *try_path(char *path, int *cause)
{
    struct stat file;
    if (stat(path, &file) == 0) {
        if (S_ISREG(file.st_mode) && access(path, X_OK) == 0)
            return path;
        *cause = S_ISDIR(file.st_mode) ? EISDIR : EACCES;
    }
    free(path);
    return NULL;
}

static char *search(const char *folders, const char *base, const char *name, int *cause)
{
    char *found = NULL;
    for (const char *at = folders; at && !found; at = strchr(at, ':') ? strchr(at, ':') + 1 : 0) {
        int length = (int)strcspn(at, ":");
        char *relative = format_string("%.*s%s%s", length, at, length ? "/" : "", name);
        found = try_path(path_from(base, relative), cause);
        free(relative);
    }
    return found;
}

char *invocation_find(const struct invocation *invocation, const char *name)
{
    const char *path = environment_get(&invocation->environment, "PATH");
    if (!path)
        path = getenv("PATH") ? getenv("PATH") : _PATH_DEFPATH;
    int cause = ENOENT;
    char *found = NULL;
    if (*name != '/')
        found = search(invocation->search_path, invocation->origin_directory, name, &cause);
    if (!found && !strchr(name, '/'))
        found = search(path, invocation->directory, name, &cause);
    if (!found)
        found = try_path(path_from(invocation->directory, name), &cause);
    if (!found)
        found = try_path(path_from(invocation->origin_directory, name), &cause);
    if (found && *found != '/' && invocation->directory) {
        char *here = getcwd(NULL, 0);
        char *relative = found;
        found = path_from(here, relative);
        free(relative);
        free(here);
    }
    errno = cause;
    return found;
}

static bool find_program(struct invocation *invocation)
{
    const char *name = invocation->arguments.items[0];
    if (!*name)
        return refuse_with(EXIT_NOT_FOUND, "the program's name is empty");
    invocation->path = invocation_find(invocation, name);
    if (invocation->path)
        return true;
    if (errno == ENOENT && !strchr(name, '/'))
        return refuse_with(EXIT_NOT_FOUND, "cannot run %s: not found in PATH or the working folder",
                           name);
    if (errno == EACCES)
        return refuse_with(EXIT_CANNOT_EXECUTE,
                           "cannot run %s: %s. Compile a source file first, or give a script "
                           "`chmod +x`.",
                           name, strerror(errno));
    return refuse_with(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE, "cannot run %s: %s",
                       name, strerror(errno));
}

static bool choose_directory(struct invocation *invocation, const char *wanted)
{
    if (!wanted) {
        invocation->directory =
            invocation->origin_directory ? copy_string(invocation->origin_directory) : NULL;
        return true;
    }
    /* The final dot makes a plain file fail as "not a directory". */
    char *folder = path_from(invocation->origin_directory, wanted);
    char *inside = path_from(folder, ".");
    invocation->directory = access(inside, X_OK) == 0 ? realpath(inside, NULL) : NULL;
    int cause = errno;
    free(inside);
    free(folder);
    if (!invocation->directory)
        return refuse("cannot work in %s: %s", wanted, strerror(cause));
    environment_set(&invocation->environment, format_string("PWD=%s", invocation->directory));
    return true;
}

bool invocation_prepare(struct invocation *invocation, const struct program *program,
                        const struct program_options *common, const struct origin *origin)
{
    const struct program_options *own = &program->own;
    *invocation = (struct invocation){.origin_directory = origin->directory,
                                      .search_path = program->search_path};
    words_add_all(&invocation->arguments, program->command.items);
    if (!common->inherits_nothing && !own->inherits_nothing)
        environment_inherit(&invocation->environment, origin->environment);
    environment_set_all(&invocation->environment, &common->variables);
    environment_set_all(&invocation->environment, &own->variables);
    environment_unbuffer(&invocation->environment);

    if (!choose_directory(invocation, own->directory ? own->directory : common->directory) ||
        !find_program(invocation))
        return false;
    image_read(&invocation->image, invocation->path);
    return true;
}

bool invocation_wrap(struct invocation *wrapped, const struct invocation *invocation,
                     char *const *wrapper)
{
    *wrapped = (struct invocation){
        .directory = invocation->directory ? copy_string(invocation->directory) : NULL};
    words_add_all(&wrapped->environment, invocation->environment.items);
    words_add_all(&wrapped->arguments, wrapper);
    words_add(&wrapped->arguments, invocation->path);
    words_add_all(&wrapped->arguments, invocation->arguments.items + 1);
    return find_program(wrapped);
}

void invocation_free(struct invocation *invocation)
{
    free(invocation->path);
    free(invocation->directory);
    words_free(&invocation->arguments);
    words_free(&invocation->environment);
    image_free(&invocation->image);
}
