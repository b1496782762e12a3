/* The MPI_Abi_ calls tell the truth, even before MPI_Init.
 * Ranks: 1
 */
#include "test/jobs/job.h"

static void expect_value(MPI_Info info, const char *key, const char *expected)
{
    char value[16];
    int length = sizeof value, found;
    MPI_Info_get_string(info, key, &length, value, &found);
    EXPECT(found && strcmp(value, expected) == 0);
}

static void check_c_interface(void)
{
    int major, minor;
    MPI_Abi_get_version(&major, &minor);
#ifdef MPI_ABI_VERSION
    EXPECT_EQUAL(major, MPI_ABI_VERSION);
    EXPECT_EQUAL(minor, MPI_ABI_SUBVERSION);
#else
    EXPECT(major == -1 && minor == -1);
#endif

    MPI_Info info;
    MPI_Abi_get_info(&info);
    expect_value(info, "mpi_aint_size", "8");
    expect_value(info, "mpi_count_size", "8");
    expect_value(info, "mpi_offset_size", "8");
    MPI_Info_free(&info);
}

static void check_fortran_types(void)
{
    MPI_Info info;
    MPI_Abi_get_fortran_info(&info);
    expect_value(info, "mpi_integer_size", "4");
    expect_value(info, "mpi_double_precision_size", "8");
    expect_value(info, "mpi_real16_supported", "true");
    MPI_Info_set(info, "mpi_integer_size", "8");
    EXPECT_EQUAL(MPI_Abi_set_fortran_info(info), MPI_ERR_ABI);
    MPI_Info_free(&info);

    MPI_Abi_get_fortran_info(&info);
    expect_value(info, "mpi_integer_size", "4");
    MPI_Info_free(&info);
}

static void check_booleans(void)
{
    int64_t yes = -1, no = -1;
    int is_set = false;
    MPI_Abi_get_fortran_booleans(sizeof yes, &yes, &no, &is_set);
    EXPECT(is_set && yes == 1 && no == 0);
    EXPECT_EQUAL(MPI_Abi_get_fortran_booleans(3, &yes, &no, &is_set), MPI_ERR_ARG);
    EXPECT_EQUAL(MPI_Abi_set_fortran_booleans(sizeof yes, &no, &yes), MPI_ERR_ABI);
}

int main(void)
{
    check_c_interface();
    job_start();
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    check_fortran_types();
    check_booleans();
    return job_finish();
}
