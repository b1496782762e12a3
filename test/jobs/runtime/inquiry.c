/* What a program can ask before, while and after MPI runs.
 *
 * Ranks: 2
 */
#include "test/jobs/job.h"

#include <unistd.h>

static void expect_stage(bool initialized, bool finalized)
{
    int flag;
    MPI_Initialized(&flag);
    EXPECT_EQUAL(flag, initialized);
    MPI_Finalized(&flag);
    EXPECT_EQUAL(flag, finalized);

    int version;
    int subversion;
    MPI_Get_version(&version, &subversion);
    EXPECT(version == MPI_VERSION && subversion == MPI_SUBVERSION);
    char text[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Get_library_version(text, &length);
    EXPECT(strncmp(text, "RingMPI ", 8) == 0 && length == (int)strlen(text));
}

int main(void)
{
    expect_stage(false, false);
    EXPECT_EQUAL(job_start_at(MPI_THREAD_SERIALIZED), MPI_THREAD_SERIALIZED);
    expect_stage(true, false);

    int number;
    MPI_Query_thread(&number);
    EXPECT_EQUAL(number, MPI_THREAD_SERIALIZED);
    MPI_Is_thread_main(&number);
    EXPECT(number);
    EXPECT_EQUAL(MPI_Pcontrol(1), MPI_SUCCESS);

    char name[MPI_MAX_PROCESSOR_NAME];
    char host[MPI_MAX_PROCESSOR_NAME];
    MPI_Get_processor_name(name, &number);
    gethostname(host, sizeof host);
    EXPECT(strcmp(name, host) == 0 && number == (int)strlen(host));

    double before = MPI_Wtime();
    usleep(2000);
    EXPECT(MPI_Wtime() - before >= 0.0019 && MPI_Wtick() > 0);

    job_finish();
    expect_stage(true, true);
    return EXIT_SUCCESS;
}
