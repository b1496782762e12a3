#include "tools/mpiexec/recipe.h"

#include "tools/mpiexec/environment.h"
#include "tools/mpiexec/refusal.h"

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

char *recipe_find(const struct recipe *recipe, const char *name)
{
    const char *path = environment_get(&recipe->environment, "PATH");
    if (!path)
        path = getenv("PATH") ? getenv("PATH") : _PATH_DEFPATH;
    int cause = ENOENT;
    char *found = NULL;
    if (*name != '/')
        found = search(recipe->search_path, recipe->origin_directory, name, &cause);
    if (!found && !strchr(name, '/'))
        found = search(path, recipe->directory, name, &cause);
    if (!found)
        found = try_path(path_from(recipe->directory, name), &cause);
    if (!found)
        found = try_path(path_from(recipe->origin_directory, name), &cause);
    if (found && *found != '/' && recipe->directory) {
        char *here = getcwd(NULL, 0);
        char *relative = found;
        found = path_from(here, relative);
        free(relative);
        free(here);
    }
    errno = cause;
    return found;
}

static bool find_program(struct recipe *recipe)
{
    const char *name = recipe->arguments.items[0];
    if (!*name)
        return refuse_with(EXIT_NOT_FOUND, "the program's name is empty");
    recipe->path = recipe_find(recipe, name);
    if (recipe->path)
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

static bool choose_directory(struct recipe *recipe, const char *wanted)
{
    if (!wanted) {
        recipe->directory = recipe->origin_directory ? copy_string(recipe->origin_directory) : NULL;
        return true;
    }
    /* The final dot makes a plain file fail as "not a directory". */
    char *folder = path_from(recipe->origin_directory, wanted);
    char *inside = path_from(folder, ".");
    recipe->directory = access(inside, X_OK) == 0 ? realpath(inside, NULL) : NULL;
    int cause = errno;
    free(inside);
    free(folder);
    if (!recipe->directory)
        return refuse("cannot work in %s: %s", wanted, strerror(cause));
    environment_set(&recipe->environment, format_string("PWD=%s", recipe->directory));
    return true;
}

bool recipe_prepare(struct recipe *recipe, const struct program *program,
                    const struct surroundings *common, const struct origin *origin)
{
    const struct surroundings *own = &program->own;
    *recipe =
        (struct recipe){.origin_directory = origin->directory, .search_path = program->search_path};
    words_add_all(&recipe->arguments, program->command.items);
    if (!common->inherits_nothing && !own->inherits_nothing)
        environment_inherit(&recipe->environment, origin->environment);
    environment_set_all(&recipe->environment, &common->variables);
    environment_set_all(&recipe->environment, &own->variables);
    environment_unbuffer(&recipe->environment);

    if (!choose_directory(recipe, own->directory ? own->directory : common->directory) ||
        !find_program(recipe))
        return false;
    image_read(&recipe->image, recipe->path);
    return true;
}

bool recipe_wrap(struct recipe *wrapped, const struct recipe *recipe, char *const *wrapper)
{
    *wrapped =
        (struct recipe){.directory = recipe->directory ? copy_string(recipe->directory) : NULL};
    words_add_all(&wrapped->environment, recipe->environment.items);
    words_add_all(&wrapped->arguments, wrapper);
    words_add(&wrapped->arguments, recipe->path);
    words_add_all(&wrapped->arguments, recipe->arguments.items + 1);
    return find_program(wrapped);
}

void recipe_free(struct recipe *recipe)
{
    free(recipe->path);
    free(recipe->directory);
    words_free(&recipe->arguments);
    words_free(&recipe->environment);
    image_free(&recipe->image);
}
