/* Usage: deny ERRNO PROGRAM ARGUMENT...
 * Runs the program under a seccomp filter like that of an old or strict container. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REFUSE_IF(comparison, number)                                                              \
    BPF_JUMP(BPF_JMP | (comparison) | BPF_K, number, 0, 1), BPF_STMT(BPF_RET | BPF_K, refusal)

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    unsigned refusal = SECCOMP_RET_ERRNO | (unsigned)strtol(argv[1], NULL, 10);
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        /* glibc itself starts no thread unless this one fails with ENOSYS. */
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clone3, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
        /* Calls are numbered in the order in which they came, and this one in Linux 3.15. */
        REFUSE_IF(BPF_JGT, SYS_renameat2),
        REFUSE_IF(BPF_JEQ, SYS_process_vm_readv),
        REFUSE_IF(BPF_JEQ, SYS_process_vm_writev),
        REFUSE_IF(BPF_JEQ, SYS_ptrace),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {sizeof filter / sizeof *filter, filter};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0 &&
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0)
        execvp(argv[2], argv + 2);
    perror("deny");
    return 2;
}
