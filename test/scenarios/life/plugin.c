/* A library that uses MPI, for host.c. Each build has its own NAME. */
#define _GNU_SOURCE 1

#include <mpi.h>
#include <stdio.h>

typedef int aborter(MPI_Comm comm, int code);

#ifndef NAME
#define NAME unnamed
#endif

int NAME(void);
int work(void);
int stop(void);
aborter *find_abort(void);
int keep_stream(void);

int NAME(void)
{
    return !MPI_Barrier(MPI_COMM_WORLD);
}

int work(void)
{
    int is_running;
    MPI_Initialized(&is_running);
    if (!is_running)
        MPI_Init(NULL, NULL);
    return !NAME();
}

int stop(void)
{
    return MPI_Finalize();
}

aborter *find_abort(void)
{
    return MPI_Abort;
}

static ssize_t swallow(void *cookie, const char *data, size_t bytes)
{
    (void)cookie;
    (void)data;
    return (ssize_t)bytes;
}

/* Flushing this stream calls into the library. */
int keep_stream(void)
{
    return fputs("text", fopencookie(NULL, "w", (cookie_io_functions_t){.write = swallow}));
}
