/* Counts what the library does between two points, with a performance variable. */
#pragma once

#include "test/jobs/job.h"

struct counter {
    MPI_T_pvar_session session;
    MPI_T_pvar_handle handle;
};

static inline struct counter counter_start(const char *name, int class)
{
    struct counter counter;
    int provided, index, count;
    MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
    EXPECT_EQUAL(MPI_T_pvar_get_index(name, class, &index), MPI_SUCCESS);
    MPI_T_pvar_session_create(&counter.session);
    MPI_T_pvar_handle_alloc(counter.session, index, NULL, &counter.handle, &count);
    MPI_T_pvar_start(counter.session, counter.handle);
    return counter;
}

static inline uint64_t counter_stop(struct counter counter)
{
    unsigned long long value;
    EXPECT_EQUAL(MPI_T_pvar_read(counter.session, counter.handle, &value), MPI_SUCCESS);
    MPI_T_pvar_session_free(&counter.session);
    MPI_T_finalize();
    return value;
}
