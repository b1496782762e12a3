#include "tools/mpiexec/redirect.h"

#include "tools/mpiexec/environment.h"
#include "tools/mpiexec/refusal.h"
#include "tools/mpiexec/sonames.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

/* How far to look for the real program in `valgrind -q ./program` and the like. */
enum { MOST_WRAPPER_ARGUMENTS = 16 };

/* In rising order of concern. */
enum finding { NO_MPI_SEEN, LOADS_RINGMPI, NEEDS_AUDIT, REFUSED };

/* The lib/ beside the bin/ that we run from. */
static const char *library_folder(void)
{
    static char *folder;
    if (folder)
        return folder;
    char path[PATH_MAX] = "";
    if (readlink("/proc/self/exe", path, sizeof path - 1) < 0)
        die("cannot find mpiexec's own folder, because /proc is not mounted");
    for (int level = 0; level < 2 && strrchr(path, '/'); level++)
        *strrchr(path, '/') = '\0';
    folder = format_string("%s/lib", path);
    return folder;
}

static bool was_built_here(const struct image *image)
{
    const char *folder = library_folder();
    if (!image->runpath || !name_starts_with(image->runpath, folder))
        return false;
    const char *rest = image->runpath + strlen(folder);
    return !*rest || *rest == ':' || name_starts_with(rest, "/ringmpi/");
}

/* These two folders hold nothing but MPI, so no other library is displaced. */
static void put_ringmpi_first(struct words *environment, enum abi stated)
{
    const char *lib = library_folder();
    char *folders = stated == ABI_STANDARD
                        ? format_string("%s/ringmpi/standard", lib)
                        : format_string("%s/ringmpi/mpich:%s/ringmpi/standard", lib, lib);
    environment_prepend(environment, "LD_LIBRARY_PATH", folders);
    free(folders);
}

bool redirect_is_ringmpi(const char *path)
{
    if (!name_starts_with(path, library_folder()))
        return false;
    const char *rest = path + strlen(library_folder());
    return name_starts_with(rest, "/ringmpi/") || name_starts_with(rest, "/libmpi_abi.");
}

static bool is_ours(const char *listed_line)
{
    const char *arrow = strstr(listed_line, " => ");
    return arrow && redirect_is_ringmpi(arrow + strlen(" => "));
}

/* `libraries` are the names that a program asks for, or with `resolved` the loader's lines. */
static enum finding judge(const char *program, const struct words *libraries, bool resolved)
{
    enum finding finding = NO_MPI_SEEN;
    for (int i = 0; i < libraries->count; i++) {
        const char *library = libraries->items[i];
        enum library_kind kind = library_kind_of(library);
        if (kind == LIBRARY_OPEN_MPI) {
            refusal_set(EXIT_CANNOT_EXECUTE, "%s is linked to %.*s, " OPEN_MPI_ADVICE, program,
                        (int)strcspn(library, " "), library);
            return REFUSED;
        }
        if (kind == LIBRARY_REPLACEABLE && finding != NEEDS_AUDIT)
            finding = !resolved || is_ours(library) ? LOADS_RINGMPI : NEEDS_AUDIT;
    }
    return finding;
}

static bool needs_only_libc(const struct image *image)
{
    for (int i = 0; i < image->needed.count; i++)
        if (!name_starts_with(image->needed.items[i], "libc.so"))
            return false;
    return true;
}

static enum finding examine(const char *name, const char *path, const struct image *image,
                            const struct words *environment)
{
    enum finding direct = judge(name, &image->needed, false);
    if (direct == REFUSED || needs_only_libc(image))
        return direct;
    struct words lines = {0};
    image_list_libraries(image, path, environment->items, &lines);
    enum finding loaded = judge(name, &lines, true);
    words_free(&lines);
    return loaded > direct ? loaded : direct;
}

static enum finding examine_arguments(const struct recipe *recipe)
{
    enum finding finding = NO_MPI_SEEN;
    int count = (int)min64(recipe->arguments.count, MOST_WRAPPER_ARGUMENTS);
    for (int i = 1; i < count && finding == NO_MPI_SEEN; i++) {
        const char *word = recipe->arguments.items[i];
        char *path = *word == '-' ? NULL : recipe_find(recipe, word);
        if (!path)
            continue;
        struct image image;
        image_read(&image, path);
        finding = examine(word, path, &image, &recipe->environment);
        image_free(&image);
        free(path);
    }
    return finding;
}

/* The usual case, which must cost nothing. */
static enum finding redirect_own_program(struct recipe *recipe)
{
    if (environment_get(&recipe->environment, "LD_LIBRARY_PATH"))
        put_ringmpi_first(&recipe->environment, ABI_UNSTATED);
    return judge(recipe->arguments.items[0], &recipe->image.needed, false);
}

static enum finding redirect_other_program(struct recipe *recipe, enum abi stated)
{
    put_ringmpi_first(&recipe->environment, stated);
    enum finding finding =
        examine(recipe->arguments.items[0], recipe->path, &recipe->image, &recipe->environment);
    if (finding == NO_MPI_SEEN)
        finding = examine_arguments(recipe);
    if (finding == NEEDS_AUDIT || (finding == NO_MPI_SEEN && stated != ABI_UNSTATED)) {
        char *module = format_string("%s/ringmpi/audit.so", library_folder());
        environment_prepend(&recipe->environment, "LD_AUDIT", module);
        free(module);
    }
    return finding;
}

bool redirect_libraries(struct recipe *recipe, enum abi stated)
{
    bool is_own = stated == ABI_UNSTATED && was_built_here(&recipe->image);
    enum finding finding =
        is_own ? redirect_own_program(recipe) : redirect_other_program(recipe, stated);
    recipe->shows_its_mpi = finding != NO_MPI_SEEN;
    return finding != REFUSED;
}
