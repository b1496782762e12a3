/* Info objects, before, during and after MPI.
 * Ranks: 2
 */
#include "test/jobs/comm/support.h"

static void expect_keys(MPI_Info info, const char *expected)
{
    int count;
    MPI_Info_get_nkeys(info, &count);
    EXPECT_EQUAL(count, strlen(expected));
    for (int n = 0; n < count; n++) {
        char key[MPI_MAX_INFO_KEY];
        MPI_Info_get_nthkey(info, n, key);
        EXPECT(key[0] == expected[n] && !key[1]);
    }
}

static void test_editing(void)
{
    MPI_Info info = info_with("c", "one");
    MPI_Info copy;
    MPI_Info_set(info, "a", "two");
    MPI_Info_set(info, "b", "");
    MPI_Info_set(info, "c", " three ");
    MPI_Info_dup(info, &copy);
    MPI_Info_delete(info, "a");
    expect_keys(info, "cb");
    expect_keys(copy, "cab");
    expect_info(copy, "c", " three ");
    expect_info(copy, "C", NULL);

    char value[] = "xxxxxx";
    int found;
    int length = 0;
    MPI_Info_get_string(copy, "a", &length, NULL, &found);
    EXPECT(found && length == 4);
    length = 2;
    MPI_Info_get_string(copy, "a", &length, value, &found);
    EXPECT(length == 4 && memcmp(value, "t\0x", 3) == 0);
    MPI_Info_get(copy, "a", 2, value, &found);
    EXPECT(found && memcmp(value, "tw\0x", 4) == 0);
    MPI_Info_get_valuelen(copy, "a", &length, &found);
    EXPECT(found && length == 3);
    MPI_Info_get_valuelen(info, "a", &length, &found);
    EXPECT(!found && length == 3);
    MPI_Info_free(&copy);
    MPI_Info_free(&info);
    EXPECT(info == MPI_INFO_NULL);
}

static void test_environment(const char *program)
{
    expect_info(MPI_INFO_ENV, "command", program);
    expect_info(MPI_INFO_ENV, "maxprocs", "2");
    expect_info(MPI_INFO_ENV, "thread_level", "MPI_THREAD_FUNNELED");
}

static void test_created_environment(void)
{
    MPI_Info info;
    MPI_Info_create_env(3, (char *[]){"solver", "-n", "4", NULL}, &info);
    expect_info(info, "command", "solver");
    expect_info(info, "argv", "-n 4");
    expect_info(info, "maxprocs", "2");
    MPI_Info_free(&info);
}

static void test_mistakes(void)
{
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Info info = info_with("a", "b");
    char text[2 * MPI_MAX_INFO_VAL] = "";
    memset(text, 'x', sizeof text - 1);
    EXPECT_CLASS(MPI_Info_set(info, text, "b"), MPI_ERR_INFO_KEY);
    EXPECT_CLASS(MPI_Info_set(info, "a", text), MPI_ERR_INFO_VALUE);
    EXPECT_CLASS(MPI_Info_delete(info, "z"), MPI_ERR_INFO_NOKEY);
    EXPECT_CLASS(MPI_Info_get_nthkey(info, 1, text), MPI_ERR_ARG);
    EXPECT_CLASS(MPI_Info_set(MPI_INFO_NULL, "a", "b"), MPI_ERR_INFO);
    EXPECT_CLASS(MPI_Info_free(&(MPI_Info){MPI_INFO_ENV}), MPI_ERR_INFO);
    expect_info(info, "a", "b");
    MPI_Info_free(&info);
}

int main(int argc, char **argv)
{
    (void)argc;
    test_editing();
    test_created_environment();
    job_start_at(MPI_THREAD_FUNNELED);
    test_environment(argv[0]);
    test_created_environment();
    test_mistakes();
    job_finish();
    test_editing();
    test_created_environment();
    return EXIT_SUCCESS;
}
