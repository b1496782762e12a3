/* Error handlers, and classes, codes and strings.
 * Ranks: 1
 */
#include "test/jobs/comm/support.h"

#include <setjmp.h>

static MPI_Comm seen_comm;
static int seen_code;
static jmp_buf escape;

static void note_error(MPI_Comm *comm, int *code, ...)
{
    seen_comm = *comm;
    seen_code = *code;
}

static void jump_out(MPI_Comm *comm, int *code, ...)
{
    (void)comm;
    longjmp(escape, *code);
}

static void forgive(MPI_Comm *comm, int *code, ...)
{
    note_error(comm, code);
    *code = MPI_SUCCESS;
}

static void expect_seen(MPI_Comm comm, int error_class)
{
    EXPECT(seen_comm == comm);
    EXPECT_CLASS(seen_code, error_class);
    seen_comm = MPI_COMM_NULL;
}

static bool string_has(int code, const char *part)
{
    char text[MPI_MAX_ERROR_STRING];
    int length;
    MPI_Error_string(code, text, &length);
    EXPECT_EQUAL(length, strlen(text));
    return part[0] ? strstr(text, part) != NULL : length == 0;
}

static void test_user_handler(void)
{
    MPI_Errhandler handler;
    MPI_Comm parent;
    MPI_Comm child;
    MPI_Comm_create_errhandler(note_error, &handler);
    MPI_Comm_dup(MPI_COMM_WORLD, &parent);
    MPI_Comm_set_errhandler(parent, handler);
    MPI_Errhandler_free(&handler);
    EXPECT(handler == MPI_ERRHANDLER_NULL);
    MPI_Comm_split(parent, 0, 0, &child);
    MPI_Comm_free(&parent);

    int code = MPI_Send(NULL, 0, MPI_INT, 5, 0, child);
    expect_seen(child, MPI_ERR_RANK);
    EXPECT(string_has(code, "MPI_ERR_RANK") && string_has(code, "MPI_Send: dest is 5"));
    EXPECT_EQUAL(MPI_Comm_call_errhandler(child, MPI_ERR_IO), MPI_SUCCESS);
    expect_seen(child, MPI_ERR_IO);

    int pair[2] = {0};
    MPI_Request request;
    MPI_Status status;
    MPI_Send(pair, 2, MPI_INT, 0, 0, child);
    MPI_Irecv(pair, 1, MPI_INT, 0, 0, child, &request);
    EXPECT_CLASS(MPI_Waitall(1, &request, &status), MPI_ERR_IN_STATUS);
    expect_seen(child, MPI_ERR_TRUNCATE);

    MPI_Comm_get_errhandler(child, &handler);
    MPI_Comm_free(&child);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Errhandler_free(&handler);
}

static void test_handler_chooses_the_result(void)
{
    MPI_Errhandler handler;
    MPI_Comm comm;
    MPI_Comm_create_errhandler(forgive, &handler);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_errhandler(comm, handler);
    EXPECT_EQUAL(MPI_Send(NULL, 0, MPI_INT, 5, 0, comm), MPI_SUCCESS);
    expect_seen(comm, MPI_ERR_RANK);
    MPI_Comm_free(&comm);
    MPI_Errhandler_free(&handler);
}

static void test_errors_without_an_object(void)
{
    int size;
    MPI_Comm_size(MPI_COMM_NULL, &size);
    expect_seen(MPI_COMM_WORLD, MPI_ERR_COMM);

    MPI_Errhandler handler;
    MPI_Errhandler current;
    MPI_Errhandler_create(note_error, &handler);
    MPI_Errhandler_set(MPI_COMM_SELF, handler);
    MPI_Errhandler_get(MPI_COMM_SELF, &current);
    EXPECT(current == handler);
    MPI_Errhandler_free(&current);
    MPI_Errhandler_free(&handler);
    MPI_Group_size(MPI_GROUP_NULL, &size);
    expect_seen(MPI_COMM_SELF, MPI_ERR_GROUP);
}

static void test_handler_that_never_returns(void)
{
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(jump_out, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Errhandler_free(&handler);
    if (setjmp(escape) == 0) {
        MPI_Send(NULL, -1, MPI_INT, 0, 0, MPI_COMM_WORLD);
        EXPECT(false);
    }
    expect_peers(MPI_COMM_WORLD, 0, 1, 1);
}

static int last_used_code(void)
{
    int *value;
    int found;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_LASTUSEDCODE, &value, &found);
    return *value;
}

static void test_added_codes(int error_class)
{
    int code;
    int file_code;
    MPI_Add_error_code(error_class, &code);
    MPI_Add_error_code(MPI_ERR_IO, &file_code);
    EXPECT_CLASS(code, error_class);
    EXPECT_CLASS(file_code, MPI_ERR_IO);
    EXPECT_EQUAL(last_used_code(), error_class);
    EXPECT(string_has(code, ""));
    MPI_Add_error_string(code, "first");
    MPI_Add_error_string(code, "100% singular");
    EXPECT(string_has(code, "100% singular"));

    EXPECT_CLASS(MPI_Add_error_string(MPI_ERR_IO, "mine"), MPI_ERR_ARG);
    EXPECT_CLASS(MPI_Add_error_code(code, &file_code), MPI_ERR_ARG);
    EXPECT_CLASS(MPI_Remove_error_class(error_class), MPI_ERR_ARG);
    EXPECT_CLASS(MPI_Remove_error_code(code), MPI_ERR_ARG);
    EXPECT_EQUAL(MPI_Remove_error_string(code), MPI_SUCCESS);
    EXPECT(string_has(code, ""));
    EXPECT_EQUAL(MPI_Remove_error_code(code), MPI_SUCCESS);
    EXPECT_EQUAL(MPI_Remove_error_class(error_class), MPI_SUCCESS);
    EXPECT_CLASS(MPI_Error_class(code, &error_class), MPI_ERR_ARG);
    EXPECT_EQUAL(last_used_code(), MPI_ERR_LASTCODE);
}

int main(void)
{
    for (int code = MPI_SUCCESS; code <= MPI_ERR_ABI; code++) {
        EXPECT_CLASS(code, code);
        EXPECT(string_has(code, "(MPI"));
    }
    EXPECT_CLASS(MPI_T_ERR_INVALID_NAME, MPI_T_ERR_INVALID_NAME);
    int error_class;
    MPI_Add_error_class(&error_class);
    EXPECT(error_class > MPI_ERR_LASTCODE);

    job_start_at(MPI_THREAD_MULTIPLE);
    test_user_handler();
    test_handler_chooses_the_result();
    test_errors_without_an_object();
    test_added_codes(error_class);
    test_handler_that_never_returns();
    return job_finish();
}
