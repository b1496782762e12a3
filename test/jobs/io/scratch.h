/* A folder for the files of one job, which is also the ranks' working directory. */
#pragma once

#include "test/jobs/job.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

static char scratch_folder[PATH_MAX];

static inline void enter_scratch_folder(void)
{
    if (world_rank == 0) {
        const char *parent = getenv("TMPDIR");
        snprintf(scratch_folder, PATH_MAX, "%s/ringmpi-io-XXXXXX", parent ? parent : "/tmp");
        EXPECT(mkdtemp(scratch_folder));
        EXPECT_EQUAL(chmod(scratch_folder, 0755), 0);
    }
    MPI_Bcast(scratch_folder, PATH_MAX, MPI_CHAR, 0, MPI_COMM_WORLD);
    EXPECT_EQUAL(chdir(scratch_folder), 0);
}

/* Fails if any file is left. */
static inline void leave_scratch_folder(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    if (world_rank == 0)
        EXPECT_EQUAL(rmdir(scratch_folder), 0);
}

/* An empty file named "data" that goes away when it is closed. Errors on it end the job. */
static inline MPI_File open_scratch_file(void)
{
    MPI_File file;
    int mode = MPI_MODE_RDWR | MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_DELETE_ON_CLOSE;
    EXPECT_EQUAL(MPI_File_open(MPI_COMM_WORLD, "data", mode, MPI_INFO_NULL, &file), MPI_SUCCESS);
    MPI_File_set_errhandler(file, MPI_ERRORS_ARE_FATAL);
    return file;
}

/* Reads "data" without MPI, and returns how many bytes there were. */
static inline int64_t read_plainly(void *data, size_t bytes, int64_t offset)
{
    int fd = open("data", O_RDONLY);
    int64_t count = pread(fd, data, bytes, offset);
    close(fd);
    return count;
}

static inline int64_t count_in(const MPI_Status *status, MPI_Datatype datatype)
{
    MPI_Count count;
    MPI_Get_count_c(status, datatype, &count);
    return count;
}

/* Commits the filetype, sets the view and frees the type. */
static inline void adopt_view(MPI_File file, MPI_Offset displacement, MPI_Datatype etype,
                              MPI_Datatype filetype, const char *representation)
{
    MPI_Type_commit(&filetype);
    MPI_File_set_view(file, displacement, etype, filetype, representation, MPI_INFO_NULL);
    MPI_Type_free(&filetype);
}

/* Deals out blocks of `length` etypes to the ranks in turn. */
static inline void deal_blocks(MPI_File file, MPI_Datatype etype, int length,
                               const char *representation)
{
    MPI_Datatype filetype;
    MPI_Type_create_subarray(1, (int[]){length * world_size}, (int[]){length},
                             (int[]){length * world_rank}, MPI_ORDER_C, etype, &filetype);
    adopt_view(file, 0, etype, filetype, representation);
}
