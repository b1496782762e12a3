/* Handles and statuses survive the trip to their Fortran and integer forms and back.
 * Ranks: 1
 */
#include "test/jobs/job.h"

/* Parentheses around a name reach the library's function instead of the header's macro. */
#define EXPECT_ROUND_TRIPS(Kind, handle)                                                           \
    do {                                                                                           \
        int number = MPI_##Kind##_toint(handle);                                                   \
        EXPECT(MPI_##Kind##_fromint(number) == (handle));                                          \
        EXPECT_EQUAL(MPI_##Kind##_c2f(handle), number);                                            \
        EXPECT(MPI_##Kind##_f2c(number) == (handle));                                              \
        EXPECT_EQUAL((MPI_##Kind##_c2f)(handle), number);                                          \
        EXPECT((MPI_##Kind##_f2c)(number) == (handle));                                            \
    } while (0)

static void expect_message(const MPI_Status *status)
{
    int count;
    MPI_Get_count(status, MPI_BYTE, &count);
    EXPECT_EQUAL(count, 3);
    EXPECT_EQUAL(status->MPI_TAG, 7);
}

static void convert_with_macros(const MPI_Status *status)
{
    MPI_Fint array[MPI_F_STATUS_SIZE], second_array[MPI_F_STATUS_SIZE];
    MPI_F08_status typed, second_typed;
    MPI_Status back, second_back;
    MPI_Status_c2f(status, array);
    EXPECT_EQUAL(array[MPI_F_TAG], 7);
    MPI_Status_f2f08(array, &typed);
    MPI_Status_f082c(&typed, &back);
    MPI_Status_c2f08(&back, &second_typed);
    MPI_Status_f082f(&second_typed, second_array);
    MPI_Status_f2c(second_array, &second_back);
    expect_message(&second_back);
}

static void convert_with_functions(const MPI_Status *status)
{
    MPI_Fint array[MPI_F_STATUS_SIZE], second_array[MPI_F_STATUS_SIZE];
    MPI_F08_status typed, second_typed;
    MPI_Status back, second_back;
    (MPI_Status_c2f)(status, array);
    EXPECT_EQUAL(array[MPI_F_TAG], 7);
    (MPI_Status_f2f08)(array, &typed);
    (MPI_Status_f082c)(&typed, &back);
    (MPI_Status_c2f08)(&back, &second_typed);
    (MPI_Status_f082f)(&second_typed, second_array);
    (MPI_Status_f2c)(second_array, &second_back);
    expect_message(&second_back);
}

/* CP2K, for one, takes a negative integer for no file. */
static void expect_positive_integers(void)
{
    MPI_File file;
    MPI_File_open(MPI_COMM_SELF, "/dev/null", MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
    EXPECT_ROUND_TRIPS(File, file);
    EXPECT(MPI_File_c2f(file) > 0);
    MPI_File_close(&file);
#ifndef RINGMPI_MPICH_ABI
    for (int generation = 0; generation < 300; generation++) {
        MPI_Info info;
        MPI_Info_create(&info);
        EXPECT(MPI_Info_c2f(info) > 0 && MPI_Info_f2c(MPI_Info_c2f(info)) == info);
        MPI_Info_free(&info);
    }
#endif
}

int main(void)
{
    job_start();
    char text[3];
    MPI_Request request;
    MPI_Irecv(text, 3, MPI_BYTE, 0, 7, MPI_COMM_WORLD, &request);
    EXPECT_ROUND_TRIPS(Request, request);
    EXPECT_ROUND_TRIPS(Comm, MPI_COMM_WORLD);
    EXPECT_ROUND_TRIPS(Errhandler, MPI_ERRORS_RETURN);
    EXPECT_ROUND_TRIPS(File, MPI_FILE_NULL);
    EXPECT_ROUND_TRIPS(Group, MPI_GROUP_EMPTY);
    EXPECT_ROUND_TRIPS(Info, MPI_INFO_ENV);
    EXPECT_ROUND_TRIPS(Message, MPI_MESSAGE_NO_PROC);
    EXPECT_ROUND_TRIPS(Op, MPI_SUM);
    EXPECT_ROUND_TRIPS(Session, MPI_SESSION_NULL);
    EXPECT_ROUND_TRIPS(Type, MPI_DOUBLE_INT);
    EXPECT_ROUND_TRIPS(Win, MPI_WIN_NULL);

    MPI_Status status;
    MPI_Send("hi", 3, MPI_BYTE, 0, 7, MPI_COMM_WORLD);
    MPI_Wait(&request, &status);
    convert_with_macros(&status);
    convert_with_functions(&status);
    expect_positive_integers();
    return job_finish();
}
