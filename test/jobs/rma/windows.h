/* One window of each kind, behind the same interface. Displacements count bytes. */
#pragma once

#include "test/jobs/job.h"

enum window_kind {
    ON_ALLOCATED,
    ON_SHARED,
    ON_HEAP,
    ON_MIXED,   /* MPI_Win_create, on MPI_Alloc_mem memory in odd ranks */
    ON_DYNAMIC, /* the same, attached */
    WINDOW_KINDS,
};

struct window {
    MPI_Win handle;
    enum window_kind kind;
    void *memory;
    MPI_Aint *starts; /* the displacement of each rank's first byte */
};

static inline bool takes_alloc_mem(enum window_kind kind)
{
    return kind >= ON_MIXED && world_rank % 2 == 1;
}

/* The memory is zeroed on all ranks. world_rank and world_size must be those of `comm`. */
static inline struct window window_open_on(MPI_Comm comm, enum window_kind kind, MPI_Aint bytes)
{
    struct window window = {.kind = kind, .starts = job_allocate(world_size * sizeof(MPI_Aint))};
    if (takes_alloc_mem(kind))
        MPI_Alloc_mem(bytes, MPI_INFO_NULL, &window.memory);
    else if (kind >= ON_HEAP)
        window.memory = job_allocate(bytes);

    if (kind == ON_ALLOCATED) {
        MPI_Win_allocate(bytes, 1, MPI_INFO_NULL, comm, &window.memory, &window.handle);
    } else if (kind == ON_SHARED) {
        MPI_Win_allocate_shared(bytes, 1, MPI_INFO_NULL, comm, &window.memory, &window.handle);
    } else if (kind == ON_DYNAMIC) {
        MPI_Win_create_dynamic(MPI_INFO_NULL, comm, &window.handle);
        MPI_Win_attach(window.handle, window.memory, bytes);
        MPI_Aint start = (MPI_Aint)window.memory;
        MPI_Allgather(&start, 1, MPI_AINT, window.starts, 1, MPI_AINT, comm);
    } else {
        MPI_Win_create(window.memory, bytes, 1, MPI_INFO_NULL, comm, &window.handle);
    }
    memset(window.memory, 0, bytes);
    MPI_Barrier(comm);
    return window;
}

static inline struct window window_open(enum window_kind kind, MPI_Aint bytes)
{
    return window_open_on(MPI_COMM_WORLD, kind, bytes);
}

static inline void window_close(struct window *window)
{
    EXPECT_EQUAL(MPI_Win_free(&window->handle), MPI_SUCCESS);
    EXPECT(window->handle == MPI_WIN_NULL);
    if (takes_alloc_mem(window->kind))
        MPI_Free_mem(window->memory);
    else if (window->kind >= ON_HEAP)
        free(window->memory);
    free(window->starts);
}
