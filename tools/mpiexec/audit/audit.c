/* An LD_AUDIT module that sends the loader to RingMPI whenever it looks for a compatible MPI.
 * It sits in lib/ringmpi/, beside a folder for each binary interface. See rtld-audit(7). */
#include "tools/mpiexec/sonames.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

/* The loader calls us under its lock, and is done with one answer before it asks again. */
static char answer[PATH_MAX];
static const char *own_path;

EXPORTED unsigned la_version(unsigned version)
{
    Dl_info info;
    if (!dladdr(answer, &info) || !strchr(info.dli_fname, '/'))
        return 0;
    own_path = info.dli_fname;
    return version < LAV_CURRENT ? version : LAV_CURRENT;
}

static bool is_in(const char *folder, const char *library)
{
    int length = (int)(strrchr(own_path, '/') - own_path);
    snprintf(answer, sizeof answer, "%.*s/%s/%s", length, own_path, folder, library);
    return access(answer, R_OK) == 0;
}

EXPORTED char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag)
{
    (void)cookie;
    const char *library = strrchr(name, '/') ? strrchr(name, '/') + 1 : name;
    if (flag != LA_SER_ORIG || !name_starts_with(library, "libmpi"))
        return (char *)name;
    if (library_kind_of(library) == LIBRARY_OPEN_MPI) {
        dprintf(STDERR_FILENO, "ringmpi: the program loads %s, " OPEN_MPI_ADVICE "\n", library);
        _exit(1);
    }
    return is_in("mpich", library) || is_in("standard", library) ? answer : (char *)name;
}
