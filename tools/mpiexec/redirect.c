#include "tools/mpiexec/redirect.h"

#include "shm/os/self.h"
#include "tools/mpiexec/mismatch.h"
#include "tools/mpiexec/plan/environment.h"
#include "tools/mpiexec/sonames.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The lib/ beside the bin/ that we run from. */
static const char *library_folder(void)
{
    static char *folder;
    if (folder)
        return folder;
    char path[PATH_MAX];
    module_find(&folder, path, sizeof path);
    if (!path[0])
        die("cannot find mpiexec's own folder, because /proc is not mounted");
    for (int level = 0; level < 2 && strrchr(path, '/'); level++)
        *strrchr(path, '/') = '\0';
    folder = format_string("%s/lib", path);
    return folder;
}

static bool was_built_here(const struct image *image)
{
    const char *rest = image->runpath ? after_prefix(image->runpath, library_folder()) : NULL;
    return rest && (!*rest || *rest == ':' || after_prefix(rest, "/ringmpi/"));
}

static void prepend_own(struct words *environment, const char *list, const char *name)
{
    char *path = format_string("%s/ringmpi/%s", library_folder(), name);
    environment_prepend(environment, list, path);
    free(path);
}

/* The folder holds nothing but MPI. It serves programs that search for a library themselves. */
static void state_abi(struct words *environment, enum abi stated)
{
    static const char *const names[] = {[ABI_UNSTATED] = "auto",
                                        [ABI_STANDARD] = "standard",
                                        [ABI_MPICH] = "mpich",
                                        [ABI_OPENMPI] = "openmpi"};
    environment_set(environment, format_string("RINGMPI_ABI=%s", names[stated]));
    if (stated != ABI_UNSTATED)
        prepend_own(environment, "LD_LIBRARY_PATH", names[stated]);
}

/* valgrind would blame the program for a fault of glibc's; see audit/audit.supp. It splits its
 * options at white space, and without the file can only leave that part of glibc out. */
static void spare_valgrind(struct words *environment)
{
    const char *lib = library_folder();
    const char *old = environment_get(environment, "VALGRIND_OPTS");
    char *option = strpbrk(lib, " \t\n")
                       ? copy_string("--run-libc-freeres=no")
                       : format_string("--suppressions=%s/ringmpi/audit.supp", lib);
    if (!old || !strstr(old, option))
        environment_set(environment, format_string("VALGRIND_OPTS=%s %s", option, old ? old : ""));
    free(option);
}

void redirect_libraries(struct invocation *invocation, enum abi stated)
{
    struct words *environment = &invocation->environment;
    if (stated != ABI_UNSTATED || environment_get(environment, "RINGMPI_ABI"))
        state_abi(environment, stated);
    /* The usual case, which must cost nothing. */
    if (was_built_here(&invocation->image) && !environment_get(environment, "LD_LIBRARY_PATH"))
        return;
    prepend_own(environment, "LD_AUDIT", "audit.so");
    spare_valgrind(environment);
    mismatch_expect(environment);
}
