/* Long messages from private memory: the receiver needs no help from a sender that stays away, and
 * all data arrives when the kernel refuses its copies, whichever and whenever.
 *
 * Ranks: 2
 * Ranks: 2 with RINGMPI_KERNEL_COPY=always
 * Ranks: 2 with RINGMPI_SPIN_MICROSECONDS=0 RINGMPI_POOL_BYTES=1
 */
#include "test/jobs/p2p/counters.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum { LONGEST = (3 << 20) + 5, GUARD = 0x5a };

static char sent[LONGEST], received[2 * LONGEST];
static MPI_Datatype every_other_byte;

static bool may_read_other_rank(void)
{
#if defined(__SANITIZE_ADDRESS__)
    return false;
#endif
    long own[2] = {getpid(), (long)sent};
    long other[2];
    MPI_Sendrecv(own, 2, MPI_LONG, !world_rank, 0, other, 2, MPI_LONG, !world_rank, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    int may = syscall(SYS_process_vm_readv, other[0], &(struct iovec){received, 1}, 1L,
                      &(struct iovec){(void *)other[1], 1}, 1L, 0L) == 1;
    MPI_Allreduce(MPI_IN_PLACE, &may, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    return may;
}

static void receive_and_check(int bytes, bool is_scattered, int seed)
{
    memset(received, GUARD, 2 * (size_t)bytes);
    MPI_Recv(received, bytes, is_scattered ? every_other_byte : MPI_BYTE, !world_rank, 0,
             MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (size_t i = 0; is_scattered && i < (size_t)bytes; i++)
        received[i] = received[2 * i];
    EXPECT(has_pattern(received, (size_t)bytes, seed));
    EXPECT_EQUAL(received[is_scattered ? 2 * bytes - 1 : bytes], GUARD);
}

/* The sender makes no call of MPI until the receiver has it all. */
static void stay_away(bool is_scattered)
{
    MPI_Win window;
    _Atomic int *has_arrived;
    MPI_Win_allocate_shared(world_rank ? 0 : sizeof(int), 1, MPI_INFO_NULL, MPI_COMM_WORLD,
                            &has_arrived, &window);
    MPI_Win_shared_query(window, 0, &(MPI_Aint){0}, &(int){0}, &has_arrived);
    *has_arrived = false;
    MPI_Barrier(MPI_COMM_WORLD);
    if (world_rank == 0) {
        MPI_Request request;
        MPI_Isend(sent, LONGEST, MPI_BYTE, 1, 0, MPI_COMM_WORLD, &request);
        while (!*has_arrived)
            usleep(1000);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else {
        receive_and_check(LONGEST, is_scattered, 0);
        *has_arrived = true;
    }
    MPI_Win_free(&window);
}

/* Senders come and go, so the two sides meet at ever other places. */
static void exchange_with_pauses(int rounds)
{
    uint64_t common_seed = (uint64_t)rounds;
    uint64_t own_seed = (uint64_t)world_rank;
    for (int round = 0; round < rounds; round++) {
        int bytes = (64 << 10) + random_below(&common_seed, round % 8 ? 64 << 10 : 2 << 20);
        int senders = 1 + random_below(&common_seed, 3);
        MPI_Request request = MPI_REQUEST_NULL;
        if (senders >> world_rank & 1)
            MPI_Isend(sent, bytes, MPI_BYTE, !world_rank, 0, MPI_COMM_WORLD, &request);
        if (random_below(&own_seed, 2))
            usleep(random_below(&own_seed, 300));
        if (senders >> !world_rank & 1)
            receive_and_check(bytes, round % 5 == 4, !world_rank);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

static void truncate_long_message(void)
{
    received[LONGEST / 2] = GUARD;
    EXPECT_CLASS(MPI_Sendrecv(sent, LONGEST, MPI_BYTE, !world_rank, 0, received, LONGEST / 2,
                              MPI_BYTE, !world_rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE),
                 MPI_ERR_TRUNCATE);
    EXPECT(has_pattern(received, LONGEST / 2, !world_rank) && received[LONGEST / 2] == GUARD);
}

/* As a container does. An emulator may have no such filters. */
static void refuse_from_now_on(unsigned system_call)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, system_call, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L);
    if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){LENGTH(filter), filter}) ==
        0)
        EXPECT(syscall(system_call, getpid(), NULL, 0L, NULL, 0L, 0L) < 0 && errno == EPERM);
}

int main(void)
{
    job_start();
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Type_create_resized(MPI_BYTE, 0, 2, &every_other_byte);
    MPI_Type_commit(&every_other_byte);
    fill_pattern(sent, LONGEST, world_rank);
    bool may_read = may_read_other_rank();
    if (may_read) {
        stay_away(false);
        stay_away(true);
    }
    truncate_long_message();
    struct counter direct = counter_start("direct_messages");
    exchange_with_pauses(60);
    EXPECT(counter_finish(direct) > 0 || !may_read);

    if (world_rank == 0)
        refuse_from_now_on(SYS_process_vm_writev);
    exchange_with_pauses(30);
    refuse_from_now_on(SYS_process_vm_readv);
    exchange_with_pauses(31);
    MPI_Type_free(&every_other_byte);
    return job_finish();
}
