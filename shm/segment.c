#include "shm/segment.h"

#include "shm/os/file.h"
#include "shm/os/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* A signal can undo a whole file_reserve(), so a profiler's timer must not outrun one. */
enum { COMMIT_STEP = MIB };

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
    bool is_fragile;
    int fd = memory_file_create(&is_fragile);
    if (fd < 0)
        return false;
    if (ftruncate(fd, largest_file()) == 0 && segment_adopt(segment, fd)) {
        segment->is_fragile = is_fragile;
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
static char *map_from(struct segment *segment, shm_offset start, char *private_over)
{
    size_t bytes = segment_zone_end(segment_zone_of(start)) - start;
    return memory_file_map(segment->fd, (int64_t)start, bytes, private_over);
}

bool segment_make_private(struct segment *segment, shm_offset start)
{
    segment->is_private = true;
    for (int zone = 0; zone < SEGMENT_ZONES; start = segment_zone_end(zone++))
        if (atomic_load(&segment->zones[zone]) &&
            !map_from(segment, start, segment_at(segment, start)))
            return false;
    return true;
}

static char *map_zone(struct segment *segment, int zone)
{
    char *base = map_from(segment, segment_zone_start(zone), NULL);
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
        if (file_reserve(segment->fd, (int64_t)offset + done, step))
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
    if (!file_discard(segment->fd, (int64_t)offset, (int64_t)bytes))
        memset(segment_at(segment, offset), 0, bytes);
}
