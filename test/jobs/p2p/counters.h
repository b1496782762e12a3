/* Reads the library's counts through MPI_T. */
#pragma once

#include "test/jobs/job.h"

/* A variable's growth since counter_start(). */
struct counter {
    MPI_T_pvar_session session;
    MPI_T_pvar_handle handle;
};

static inline struct counter counter_start(const char *name)
{
    struct counter counter;
    int index;
    MPI_T_init_thread(MPI_THREAD_SINGLE, &(int){0});
    EXPECT_EQUAL(MPI_T_pvar_get_index(name, MPI_T_PVAR_CLASS_COUNTER, &index), MPI_SUCCESS);
    MPI_T_pvar_session_create(&counter.session);
    MPI_T_pvar_handle_alloc(counter.session, index, NULL, &counter.handle, &(int){0});
    MPI_T_pvar_start(counter.session, counter.handle);
    return counter;
}

static inline unsigned long long counter_finish(struct counter counter)
{
    unsigned long long value;
    EXPECT_EQUAL(MPI_T_pvar_read(counter.session, counter.handle, &value), MPI_SUCCESS);
    MPI_T_pvar_session_free(&counter.session);
    MPI_T_finalize();
    return value;
}
