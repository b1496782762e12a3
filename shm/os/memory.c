#include "shm/os/memory.h"

#include "shm/os/cgroup.h"
#include "shm/os/kernel_file.h"
#include "shm/os/linux.h"

#include <fcntl.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/sysinfo.h>
#include <unistd.h>

/* The mode in which the kernel refuses the pages of any shared file past its commit limit. */
enum { OVERCOMMIT_NEVER = 2 };

int64_t memory_available(void)
{
    int64_t in_machine = kernel_number("MemAvailable:", "/proc/meminfo") * KIB;
    return min64(in_machine ? in_machine : INT64_MAX, cgroup_memory_headroom());
}

void memory_prepare_to_write(void *start, size_t bytes)
{
    enum { POPULATE_FOR_WRITING = 23 }; /* MADV_POPULATE_WRITE, which old headers lack */
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    uintptr_t first = (uintptr_t)start & -page, middle = ((uintptr_t)start + bytes / 2) & -page;
    unsigned char state = 0;
    if (mincore((void *)middle, 1, &state) == 0 && !(state & 1))
        madvise((void *)first, (uintptr_t)start + bytes - first, POPULATE_FOR_WRITING);
}

void memory_trim_malloc(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

/* Touching a page that a full /dev/shm cannot back raises SIGBUS. What is free now says little
 * about later, so only one as large as memory and swap together is sure never to fill. */
static bool dev_shm_cannot_fill(void)
{
    struct statfs space;
    struct sysinfo machine;
    if (statfs("/dev/shm", &space) != 0 || space.f_type != TMPFS_MAGIC || sysinfo(&machine) != 0)
        return false;
    return (uint64_t)space.f_blocks * (uint64_t)space.f_bsize >=
           ((uint64_t)machine.totalram + machine.totalswap) * machine.mem_unit;
}

/* What shm_open() and shm_unlink() would give, but a SIGKILL between those leaves the file. */
static int open_nameless_shm(void)
{
    return open("/dev/shm", O_TMPFILE | O_RDWR | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
}

/* The same kind of file without the size limit. */
static int open_memfd(void)
{
    int fd = (int)syscall(CALL_MEMFD_CREATE, "ringmpi", MEMFD_CLOEXEC);
    if (fd >= 0)
        fchmod(fd, S_IRUSR | S_IWUSR);
    return fd;
}

int memory_file_create(bool *is_fragile)
{
    int fd = dev_shm_cannot_fill() ? open_nameless_shm() : -1;
    if (fd < 0)
        fd = open_memfd();
    *is_fragile = fd < 0 || kernel_number("", "/proc/sys/vm/overcommit_memory") == OVERCOMMIT_NEVER;
    return fd < 0 ? open_nameless_shm() : fd;
}

void *memory_file_map(int fd, int64_t offset, size_t bytes, void *private_over)
{
    int flags = MAP_NORESERVE | (private_over ? MAP_PRIVATE | MAP_FIXED : MAP_SHARED);
    void *address = mmap(private_over, bytes, PROT_READ | PROT_WRITE, flags, fd, offset);
    if (address == MAP_FAILED)
        return NULL;
    /* A core dump would read, and so allocate, every hole. */
    madvise(address, bytes, MADV_DONTDUMP);
    return address;
}
