#include "lib/rma/block.h"

#include "lib/info/info.h"
#include "lib/runtime/runtime.h"
#include "shm/cgroup.h"
#include "shm/memcheck.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A signal can undo a whole fallocate(), so a profiler's timer must not outrun one. */
enum { COMMIT_STEP = MIB, LARGEST_ALIGNMENT = 1024 * MIB };

/* Under a memory checker, so many forbidden bytes follow a block's data, to catch overruns. */
enum { RED_ZONE_BYTES = 256 };

static int64_t machine_memory_available(void)
{
    static const char label[] = "MemAvailable:";
    int64_t bytes = INT64_MAX;
    FILE *file = fopen("/proc/meminfo", "re");
    if (!file)
        return bytes;
    char line[128];
    while (bytes == INT64_MAX && fgets(line, sizeof line, file))
        if (strncmp(line, label, strlen(label)) == 0)
            bytes = strtoll(line + strlen(label), NULL, 10) * KIB;
    fclose(file);
    return bytes;
}

int block_check_room(int64_t bytes)
{
    if (bytes < BLOCK_CHECKED_BYTES)
        return MPI_SUCCESS;
    int64_t available = min64(machine_memory_available(), cgroup_memory_headroom());
    if (bytes <= available)
        return MPI_SUCCESS;
    return fail(MPI_ERR_NO_MEM, "%" PRId64 " MiB were asked for, and %" PRId64 " MiB are available",
                bytes / MIB, available / MIB);
}

static bool commit_pages(shm_offset start, int64_t bytes)
{
    for (int64_t done = 0; done < bytes;) {
        int64_t step = min64(bytes - done, COMMIT_STEP);
        if (fallocate(runtime.segment.fd, 0, (off_t)start + done, step) == 0)
            done += step;
        else if (errno != EINTR)
            return errno != ENOSPC && errno != ENOMEM;
    }
    return true;
}

int block_allocate(struct block *block, int64_t bytes, int64_t alignment)
{
    *block = (struct block){0};
    int error = block_check_room(bytes);
    if (error)
        return error;
    int64_t red_zone = memory_is_watched() ? RED_ZONE_BYTES : 0;
    if (bytes <= (int64_t)runtime.segment.capacity) {
        block->bytes = bytes + red_zone + (alignment > LINE_PAIR ? alignment : 0);
        block->offset = heap_try_allocate(&runtime.segment, (size_t)block->bytes);
    }
    if (!block->offset)
        return fail(MPI_ERR_NO_MEM,
                    "cannot map %" PRId64 " bytes of shared memory\n"
                    "  Ask for less, or raise `ulimit -v` and `ulimit -f`.",
                    bytes);

    int64_t address = (int64_t)segment_at(&runtime.segment, block->offset);
    block->data = block->offset + (shm_offset)(round_up(address, alignment) - address);
    memory_forbid((char *)segment_at(&runtime.segment, block->data) + bytes, (size_t)red_zone);
    if (bytes < BLOCK_CHECKED_BYTES || commit_pages(block->data, bytes))
        return MPI_SUCCESS;
    block_free(block);
    return fail(MPI_ERR_NO_MEM, "the system has no room for %" PRId64 " bytes of shared memory",
                bytes);
}

void block_free(struct block *block)
{
    if (!block->offset)
        return;
    memory_allow(segment_at(&runtime.segment, block->offset), (size_t)block->bytes);
    heap_free(&runtime.segment, block->offset, (size_t)block->bytes);
    *block = (struct block){0};
}

int64_t block_alignment_hint(const struct info *info)
{
    int64_t wanted = info_get_number(info, "mpi_minimum_memory_alignment", 0);
    bool is_valid = wanted > LINE_PAIR && wanted <= LARGEST_ALIGNMENT && !(wanted & (wanted - 1));
    return is_valid ? wanted : LINE_PAIR;
}
