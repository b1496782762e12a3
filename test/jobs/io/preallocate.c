/* MPI_File_preallocate works on a write-only file where the file system has no fallocate().
 * Ranks: 2
 */
#include "test/jobs/io/scratch.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

enum { SECOND_TEXT_AT = 300000, SIZE = 500000, BLOCK_BYTES = 512 };

/* Only this size is refused, because the segment is a file too. Emulators have no filters. */
static void refuse_fallocate(void)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_fallocate, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[3])),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SIZE, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EOPNOTSUPP),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {LENGTH(steps), steps};
    EXPECT_EQUAL(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
    EXPECT(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0 || errno == EINVAL);
}

int main(void)
{
    static char expected[SIZE], found[SIZE + 1];
    job_start();
    enter_scratch_folder();
    refuse_fallocate();
    MPI_File file;
    MPI_File_open(MPI_COMM_WORLD, "data",
                  MPI_MODE_WRONLY | MPI_MODE_CREATE | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL,
                  &file);
    MPI_File_write_at(file, world_rank ? SECOND_TEXT_AT : 0, "text", 5, MPI_CHAR,
                      MPI_STATUS_IGNORE);
    strcpy(expected, "text");
    strcpy(expected + SECOND_TEXT_AT, "text");

    EXPECT_CLASS(MPI_File_preallocate(file, SIZE), MPI_SUCCESS);
    EXPECT_EQUAL(read_plainly(found, sizeof found, 0), SIZE);
    EXPECT(memcmp(found, expected, SIZE) == 0);
    struct stat facts;
    EXPECT(stat("data", &facts) == 0 && facts.st_blocks * BLOCK_BYTES >= SIZE);
    MPI_File_close(&file);
    leave_scratch_folder();
    return job_finish();
}
