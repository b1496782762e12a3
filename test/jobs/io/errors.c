/* What goes wrong with files gets the right error class, on every rank that must know.
 *
 * Ranks: 1 3
 * Ranks: 2 with RINGMPI_IO_URING=off
 */
#include "test/jobs/io/scratch.h"

#include <signal.h>
#include <sys/resource.h>

enum { LONG_BYTES = 200000, NOBODY = 65534 };

static char bytes[LONG_BYTES];
static MPI_File file;

static int open_as(const char *name, int mode)
{
    return MPI_File_open(MPI_COMM_WORLD, name, mode, MPI_INFO_NULL, &file);
}

static int view_error(MPI_Offset displacement, MPI_Datatype etype, MPI_Datatype filetype)
{
    MPI_Type_commit(&filetype);
    int error = MPI_File_set_view(file, displacement, etype, filetype, "native", MPI_INFO_NULL);
    MPI_Type_free(&filetype);
    return error;
}

static MPI_Datatype ints_at(int first, int second)
{
    MPI_Datatype pair;
    MPI_Type_create_indexed_block(2, 1, (int[]){first, second}, MPI_INT, &pair);
    return pair;
}

static void check_opening(void)
{
    char text[MPI_MAX_ERROR_STRING];
    const int create = MPI_MODE_WRONLY | MPI_MODE_CREATE;
    EXPECT_EQUAL(open_as("no/folder", create), MPI_ERR_NO_SUCH_FILE);
    MPI_Error_string(MPI_ERR_NO_SUCH_FILE, text, &(int){0});
    EXPECT(strstr(text, "'no/folder'") && file == MPI_FILE_NULL);
    EXPECT_EQUAL(open_as("data", MPI_MODE_RDWR), MPI_ERR_NO_SUCH_FILE);
    EXPECT_EQUAL(MPI_File_delete("data", MPI_INFO_NULL), MPI_ERR_NO_SUCH_FILE);
    EXPECT_EQUAL(open_as(".", MPI_MODE_RDONLY), MPI_ERR_BAD_FILE);
    EXPECT_EQUAL(open_as("data", MPI_MODE_CREATE), MPI_ERR_AMODE);
    EXPECT_EQUAL(open_as("data", MPI_MODE_RDONLY | MPI_MODE_CREATE), MPI_ERR_AMODE);
    EXPECT_EQUAL(open_as("data", MPI_MODE_RDWR | MPI_MODE_SEQUENTIAL), MPI_ERR_AMODE);
    EXPECT_EQUAL(open_as("data", -1), MPI_ERR_AMODE);
    if (world_size > 1) {
        EXPECT_EQUAL(open_as("data", world_rank ? create : MPI_MODE_RDWR), MPI_ERR_NOT_SAME);
        EXPECT_EQUAL(open_as(world_rank ? "other" : "data", create), MPI_ERR_NO_SUCH_FILE);
    }
    EXPECT_EQUAL(open_as("data", create), MPI_SUCCESS);
    MPI_File_close(&file);
    EXPECT_EQUAL(open_as("data", create | MPI_MODE_EXCL), MPI_ERR_FILE_EXISTS);
}

/* Root may write any file, so it acts as another user meanwhile. */
static void check_permissions(void)
{
    bool is_root = geteuid() == 0;
    EXPECT_EQUAL(chmod("data", 0444), 0);
    EXPECT(!is_root || seteuid(NOBODY) == 0);
    EXPECT_EQUAL(open_as("data", MPI_MODE_RDWR), MPI_ERR_ACCESS);
    EXPECT(!is_root || seteuid(0) == 0);
    EXPECT_EQUAL(chmod("data", 0644), 0);
}

static void check_modes(void)
{
    MPI_Request request;
    open_as("data", MPI_MODE_RDONLY);
    EXPECT_EQUAL(MPI_File_write(file, bytes, 1, MPI_BYTE, MPI_STATUS_IGNORE), MPI_ERR_READ_ONLY);
    EXPECT_EQUAL(MPI_File_iwrite_all(file, bytes, 1, MPI_BYTE, &request), MPI_ERR_READ_ONLY);
    EXPECT_EQUAL(MPI_File_set_size(file, 1), MPI_ERR_READ_ONLY);
    MPI_File_close(&file);

    open_as("data", MPI_MODE_WRONLY | MPI_MODE_SEQUENTIAL);
    EXPECT_EQUAL(MPI_File_read_shared(file, bytes, 1, MPI_BYTE, MPI_STATUS_IGNORE), MPI_ERR_ACCESS);
    EXPECT_EQUAL(MPI_File_write(file, bytes, 1, MPI_BYTE, MPI_STATUS_IGNORE),
                 MPI_ERR_UNSUPPORTED_OPERATION);
    EXPECT_EQUAL(MPI_File_seek_shared(file, 0, MPI_SEEK_SET), MPI_ERR_UNSUPPORTED_OPERATION);
    MPI_File_close(&file);
}

static void check_arguments(void)
{
    MPI_Status status;
    MPI_Offset offset;
    EXPECT_EQUAL(view_error(-8, MPI_INT, ints_at(0, 2)), MPI_ERR_ARG);
    EXPECT_EQUAL(view_error(MPI_DISPLACEMENT_CURRENT, MPI_INT, ints_at(0, 2)), MPI_ERR_ARG);
    EXPECT_EQUAL(view_error(0, MPI_INT, ints_at(-1, 2)), MPI_ERR_IO);
    EXPECT_EQUAL(view_error(0, MPI_INT, ints_at(1, 1)), MPI_ERR_IO);
    EXPECT_EQUAL(view_error(0, MPI_INT, ints_at(world_rank == 0 ? 5 : 0, 2)), MPI_ERR_IO);
    EXPECT_EQUAL(view_error(0, MPI_C_DOUBLE_COMPLEX, ints_at(0, 2)), MPI_ERR_TYPE);
    EXPECT_EQUAL(MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "exotic", MPI_INFO_NULL),
                 MPI_ERR_UNSUPPORTED_DATAREP);

    EXPECT_EQUAL(view_error(0, MPI_INT, ints_at(0, 2)), MPI_SUCCESS);
    EXPECT_EQUAL(MPI_File_write(file, bytes, 3, MPI_BYTE, &status), MPI_ERR_TYPE);
    EXPECT_EQUAL(MPI_File_write_at(file, INT64_MAX / 5, bytes, 1, MPI_INT, &status), MPI_ERR_ARG);
    EXPECT_EQUAL(MPI_File_get_byte_offset(file, -1, &offset), MPI_ERR_ARG);
    EXPECT_EQUAL(MPI_File_seek(file, -1, MPI_SEEK_CUR), MPI_ERR_ARG);
    EXPECT_EQUAL(MPI_File_seek_shared(file, 0, -5), MPI_ERR_ARG);
    EXPECT_EQUAL(MPI_File_set_size(file, -1), MPI_ERR_ARG);
    /* One rank's mistake does not leave the others waiting. */
    EXPECT_EQUAL(MPI_File_write_at_all(file, world_rank - 1, bytes, 1, MPI_INT, &status),
                 world_rank == 0 ? MPI_ERR_ARG : MPI_SUCCESS);

    EXPECT_EQUAL(MPI_File_read_all_begin(file, bytes, 1, MPI_INT), MPI_SUCCESS);
    EXPECT_EQUAL(MPI_File_read_all_begin(file, bytes, 1, MPI_INT), MPI_ERR_IO);
    EXPECT_EQUAL(MPI_File_write_all_end(file, bytes, &status), MPI_ERR_IO);
    EXPECT_EQUAL(MPI_File_read_all_end(file, bytes, &status), MPI_SUCCESS);
}

/* Plain, background and gathered writes all fail, and the file stays usable. */
static void expect_writes_to_fail(int error_class)
{
    MPI_Request request;
    MPI_File_set_view(file, 0, MPI_BYTE, MPI_BYTE, "native", MPI_INFO_NULL);
    EXPECT_EQUAL(MPI_File_write_at(file, 0, bytes, LONG_BYTES, MPI_BYTE, MPI_STATUS_IGNORE),
                 error_class);
    EXPECT_EQUAL(MPI_File_iwrite_at(file, 0, bytes, LONG_BYTES, MPI_BYTE, &request), MPI_SUCCESS);
    EXPECT_EQUAL(MPI_Wait(&request, MPI_STATUS_IGNORE), error_class);
    deal_blocks(file, MPI_BYTE, 100, "native");
    EXPECT_EQUAL(MPI_File_write_all(file, bytes, LONG_BYTES, MPI_BYTE, MPI_STATUS_IGNORE),
                 error_class);
}

/* The kernel writes up to the limit, and refuses the rest. */
static void check_short_writes(void)
{
    struct rlimit limit;
    MPI_Status status;
    getrlimit(RLIMIT_FSIZE, &limit);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){LONG_BYTES / 2, limit.rlim_max});
    expect_writes_to_fail(MPI_ERR_QUOTA);
    MPI_File_set_view(file, 0, MPI_BYTE, MPI_BYTE, "native", MPI_INFO_NULL);
    MPI_File_write(file, bytes, LONG_BYTES, MPI_BYTE, &status);
    EXPECT_EQUAL(count_in(&status, MPI_BYTE), LONG_BYTES / 2);

    setrlimit(RLIMIT_FSIZE, &limit);
    deal_blocks(file, MPI_BYTE, 100, "native");
    EXPECT_EQUAL(MPI_File_write_all(file, bytes, LONG_BYTES, MPI_BYTE, &status), MPI_SUCCESS);
}

static MPI_File handled_file;
static int handled_code;

static void note_error(MPI_File *culprit, int *code, ...)
{
    handled_file = *culprit;
    handled_code = *code;
}

static void check_handlers(void)
{
    MPI_Errhandler handler, found;
    MPI_File_get_errhandler(MPI_FILE_NULL, &found);
    EXPECT(found == MPI_ERRORS_RETURN);
    MPI_File_create_errhandler(note_error, &handler);
    MPI_File_set_errhandler(MPI_FILE_NULL, handler);
    open_as("missing", MPI_MODE_RDONLY);
    EXPECT(handled_file == MPI_FILE_NULL && handled_code == MPI_ERR_NO_SUCH_FILE);

    open_as("data", MPI_MODE_RDONLY | MPI_MODE_DELETE_ON_CLOSE);
    MPI_File_get_errhandler(file, &found);
    EXPECT(found == handler);
    MPI_Errhandler_free(&found);
    MPI_Errhandler_free(&handler);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN);
    EXPECT_EQUAL(MPI_File_call_errhandler(file, MPI_ERR_OTHER), MPI_SUCCESS);
    EXPECT(handled_file == file && handled_code == MPI_ERR_OTHER);

    MPI_File stale = file;
    MPI_File_close(&file);
    EXPECT_EQUAL(MPI_File_sync(stale), MPI_ERR_FILE);
}

int main(void)
{
    job_start();
    enter_scratch_folder();
    check_opening();
    check_permissions();
    check_modes();

    open_as("data", MPI_MODE_RDWR);
    check_arguments();
    check_short_writes();
    MPI_File_close(&file);

    EXPECT_EQUAL(open_as("/dev/full", MPI_MODE_WRONLY), MPI_SUCCESS);
    expect_writes_to_fail(MPI_ERR_NO_SPACE);
    MPI_File_close(&file);

    check_handlers();
    leave_scratch_folder();
    return job_finish();
}
