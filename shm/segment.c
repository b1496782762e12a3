#include "shm/segment.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/sysinfo.h>
#include <unistd.h>

/* A signal can undo a whole fallocate(), so a profiler's timer must not outrun one. */
enum { COMMIT_STEP = MIB };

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

/* Then the kernel refuses the pages of any shared file past its commit limit. */
static bool overcommit_is_forbidden(void)
{
    char mode = 0;
    int fd = open("/proc/sys/vm/overcommit_memory", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool is_forbidden = read(fd, &mode, 1) == 1 && mode == '2';
    close(fd);
    return is_forbidden;
}

/* What shm_open() and shm_unlink() would give, but a SIGKILL between those leaves the file. */
static int open_nameless_shm(void)
{
    return open("/dev/shm", O_TMPFILE | O_RDWR | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
}

/* The same kind of file without the size limit. */
static int open_memfd(void)
{
    int fd = memfd_create("ringmpi", MFD_CLOEXEC);
    if (fd >= 0)
        fchmod(fd, S_IRUSR | S_IWUSR);
    return fd;
}

/* Growing a file past `ulimit -f` would raise SIGXFSZ. */
static off_t largest_file(void)
{
    rlim_t wanted = segment_zone_end(SEGMENT_ZONES - 1);
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    return (off_t)(limit.rlim_cur < wanted ? limit.rlim_cur : wanted);
}

bool segment_create(struct segment *segment)
{
    int fd = dev_shm_cannot_fill() ? open_nameless_shm() : -1;
    if (fd < 0)
        fd = open_memfd();
    bool may_fill = fd < 0;
    if (fd < 0)
        fd = open_nameless_shm();
    if (fd < 0)
        return false;
    if (ftruncate(fd, largest_file()) == 0 && segment_adopt(segment, fd)) {
        segment->is_fragile = may_fill || overcommit_is_forbidden();
        return true;
    }
    int cause = errno;
    close(fd);
    errno = cause;
    return false;
}

bool segment_adopt(struct segment *segment, int fd)
{
    struct stat file;
    if (fstat(fd, &file) != 0 || fcntl(fd, F_SETFD, FD_CLOEXEC) != 0)
        return false;
    *segment = (struct segment){.fd = fd, .capacity = (uint64_t)file.st_size};
    return segment_try_at(segment, 0) != NULL;
}

static size_t zone_bytes(int zone)
{
    return segment_zone_end(zone) - segment_zone_start(zone);
}

void segment_unmap_zone(struct segment *segment, int zone)
{
    /* Pairs with the exchange in map_zone(). */
    char *base = atomic_exchange(&segment->zones[zone], NULL);
    if (base)
        munmap(base, zone_bytes(zone));
}

void segment_close(struct segment *segment)
{
    for (int zone = 0; zone < SEGMENT_ZONES; zone++)
        segment_unmap_zone(segment, zone);
    close(segment->fd);
    segment->fd = -1;
}

/* Maps from `start` to the end of its zone, or returns NULL. */
static char *map_from(struct segment *segment, shm_offset start, char *address, int flags)
{
    size_t bytes = segment_zone_end(segment_zone_of(start)) - start;
    address = mmap(address, bytes, PROT_READ | PROT_WRITE, flags | MAP_NORESERVE, segment->fd,
                   (off_t)start);
    if (address == MAP_FAILED)
        return NULL;
    /* A core dump would read, and so allocate, every hole. */
    madvise(address, bytes, MADV_DONTDUMP);
    return address;
}

bool segment_make_private(struct segment *segment, shm_offset start)
{
    segment->is_private = true;
    for (int zone = 0; zone < SEGMENT_ZONES; start = segment_zone_end(zone++))
        if (atomic_load(&segment->zones[zone]) &&
            !map_from(segment, start, segment_at(segment, start), MAP_PRIVATE | MAP_FIXED))
            return false;
    return true;
}

static char *map_zone(struct segment *segment, int zone)
{
    char *base = map_from(segment, segment_zone_start(zone), NULL, MAP_SHARED);
    if (!base)
        return NULL;
    /* Pairs with the acquire in segment_at(). */
    char *earlier = NULL;
    if (atomic_compare_exchange_strong(&segment->zones[zone], &earlier, base))
        return base;
    munmap(base, zone_bytes(zone));
    return earlier;
}

void *segment_try_at(struct segment *segment, shm_offset offset)
{
    int zone = segment_zone_of(offset);
    char *base = atomic_load(&segment->zones[zone]);
    if (!base)
        base = map_zone(segment, zone);
    return base ? base + (offset - segment_zone_start(zone)) : NULL;
}

void *segment_map_or_die(struct segment *segment, shm_offset offset)
{
    void *address = segment_try_at(segment, offset);
    if (!address)
        die("cannot map %zu MiB of shared memory: %s\n  Raise `ulimit -v`, or use fewer ranks.",
            zone_bytes(segment_zone_of(offset)) / MIB, strerror(errno));
    return address;
}

shm_offset segment_offset_of(const struct segment *segment, const void *address, size_t bytes)
{
    for (int zone = 0; zone < SEGMENT_ZONES; zone++) {
        char *base = atomic_load_explicit(&segment->zones[zone], memory_order_relaxed);
        uintptr_t distance = (uintptr_t)address - (uintptr_t)base;
        if (base && distance < zone_bytes(zone) && bytes <= zone_bytes(zone) - distance)
            return segment_zone_start(zone) + distance;
    }
    return 0;
}

bool segment_commit(struct segment *segment, shm_offset offset, size_t bytes)
{
    for (int64_t done = 0; done < (int64_t)bytes;) {
        int64_t step = min64((int64_t)bytes - done, COMMIT_STEP);
        if (fallocate(segment->fd, 0, (off_t)offset + done, step) == 0)
            done += step;
        else if (errno != EINTR)
            return errno != ENOSPC && errno != ENOMEM;
    }
    return true;
}

void segment_read(struct segment *segment, shm_offset offset, void *copy, size_t bytes)
{
    if (pread(segment->fd, copy, bytes, (off_t)offset) != (ssize_t)bytes)
        memcpy(copy, segment_at(segment, offset), bytes);
}

void segment_discard(struct segment *segment, shm_offset offset, size_t bytes)
{
    int mode = FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE;
    if (fallocate(segment->fd, mode, (off_t)offset, (off_t)bytes) != 0)
        memset(segment_at(segment, offset), 0, bytes);
}
