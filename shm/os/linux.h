/* The kernel's numbers. They never change, but old C libraries lack them, and musl comes without
 * the kernel's headers. */
#pragma once

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#if defined(__x86_64__)
enum { CALL_GETRANDOM = 318, CALL_MEMFD_CREATE = 319, CALL_MEMBARRIER = 324 };
#else
enum { CALL_GETRANDOM = 278, CALL_MEMFD_CREATE = 279, CALL_MEMBARRIER = 283 };
#endif
enum { CALL_PIDFD_OPEN = 434 };

enum { FUTEX_WAIT = 0, FUTEX_WAKE = 1, FUTEX_WAIT_BITSET = 9, FUTEX_BITSET_MATCH_ANY = -1 };
enum { FUTEX_CMD_MASK = 0x7f, FUTEX_PRIVATE_FLAG = 0x80 };

enum {
    MEMBARRIER_CMD_QUERY = 0,
    MEMBARRIER_CMD_GLOBAL_EXPEDITED = 1 << 1,
    MEMBARRIER_CMD_REGISTER_GLOBAL_EXPEDITED = 1 << 2,
    MEMBARRIER_CMD_PRIVATE_EXPEDITED = 1 << 3,
    MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED = 1 << 4,
};

enum { FCNTL_OFD_GETLK = 36, MEMFD_CLOEXEC = 1, TMPFS_MAGIC = 0x01021994 };
