/* Is not linked to MPI, but loads and unloads libraries that are. Its arguments are steps: a path
 * to load in place of the last library, a function of plugin.c to call, or "abort". */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

typedef int aborter(MPI_Comm comm, int code);

static void *library;

static void unload_and_abort(void)
{
    aborter *abort_job = ((aborter * (*)(void)) dlsym(library, "find_abort"))();
    dlclose(library);
    printf("last words");
    abort_job(MPI_COMM_WORLD, 6);
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (strchr(argv[i], '/')) {
            if (library)
                dlclose(library);
            library = dlopen(argv[i], RTLD_NOW);
        } else if (strcmp(argv[i], "abort") == 0) {
            unload_and_abort();
        } else {
            ((int (*)(void))dlsym(library, argv[i]))();
        }
    }
    return 0;
}
