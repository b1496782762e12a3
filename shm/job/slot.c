#include "shm/job/slot.h"

#include "shm/os/file.h"

#include <errno.h>
#include <signal.h>

static struct flock lock_on(int rank)
{
    return (struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = rank, .l_len = 1};
}

/* The lock comes before the mark, so a marked slot that is vacant has lost its holder. */
bool slot_claim(struct segment *segment, int rank)
{
    _Atomic bool *was_claimed = &job_of(segment)->processes[rank].was_claimed;
    struct flock lock = lock_on(rank);
    if (!atomic_load(was_claimed) && fcntl(segment->fd, F_SETLK, &lock) != 0)
        return false;
    errno = EAGAIN;
    /* Pairs with the loads of `was_claimed`: whoever sees it set can ask for the holder. */
    return !atomic_exchange(was_claimed, true);
}

int slot_holder(const struct segment *segment, int rank)
{
    struct flock lock = lock_on(rank);
    if (!file_find_lock(segment->fd, &lock))
        return SLOT_HIDDEN;
    if (lock.l_type == F_UNLCK)
        return SLOT_VACANT;
    return lock.l_pid > 0 ? lock.l_pid : SLOT_HIDDEN;
}

void slot_signal(const struct segment *segment, int rank, int signal)
{
    int pid = slot_holder(segment, rank);
    if (pid > 0)
        kill(pid, signal);
}
