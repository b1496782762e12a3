#include "shm/segment.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/sysinfo.h>
#include <unistd.h>

/* Touching a page that a full /dev/shm cannot back raises SIGBUS, so use it only when it is as
 * large as the machine's memory. A memfd is the same kind of file without the size limit. */
static bool dev_shm_is_roomy(void)
{
    struct statvfs space;
    struct sysinfo machine;
    if (statvfs("/dev/shm", &space) != 0 || sysinfo(&machine) != 0)
        return false;
    return (uint64_t)space.f_bavail * space.f_frsize >=
           (uint64_t)machine.freeram * machine.mem_unit;
}

/* What shm_open() and shm_unlink() would give, but a SIGKILL between those leaves the file. */
static int open_nameless_shm(void)
{
    return open("/dev/shm", O_TMPFILE | O_RDWR | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
}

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
    int fd = dev_shm_is_roomy() ? open_nameless_shm() : -1;
    if (fd < 0)
        fd = open_memfd();
    if (fd < 0)
        return false;
    if (ftruncate(fd, largest_file()) == 0 && segment_adopt(segment, fd))
        return true;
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

void segment_close(struct segment *segment)
{
    for (int zone = 0; zone < SEGMENT_ZONES; zone++) {
        char *base = atomic_exchange(&segment->zones[zone], NULL);
        if (base)
            munmap(base, zone_bytes(zone));
    }
    close(segment->fd);
    segment->fd = -1;
}

static char *map_zone(struct segment *segment, int zone)
{
    char *base = mmap(NULL, zone_bytes(zone), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE,
                      segment->fd, (off_t)segment_zone_start(zone));
    if (base == MAP_FAILED)
        return NULL;
    /* A core dump would read, and so allocate, every hole. */
    madvise(base, zone_bytes(zone), MADV_DONTDUMP);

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

void segment_discard(struct segment *segment, shm_offset offset, size_t bytes)
{
    int mode = FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE;
    if (fallocate(segment->fd, mode, (off_t)offset, (off_t)bytes) != 0)
        memset(segment_at(segment, offset), 0, bytes);
}
