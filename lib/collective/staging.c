#include "lib/collective/staging.h"

#include "lib/process/runtime.h"
#include "shm/os/cpus.h"

enum {
    SMALLEST_AREA = 256 * KIB,
    /* A long area lets a piece leave its reader's cache before it is written again. */
    LARGEST_AREA = 2 * MIB,
    JOB_BUDGET = 32 * MIB,
    CROWDED_JOB_BUDGET = 8 * MIB,
    SMALLEST_WINDOW = 64 * KIB,
    WINDOWS_PER_CACHE = 8,
};

/* Room is taken in turn, round and round. Outside the stretch that is known to be free, one `struct
 * staged` follows the other. */
static struct {
    char *start;
    shm_offset offset;
    int64_t bytes, window_bytes;
    /* Pieces had better stay in the cores' own caches: ranks share those, or the next is slow. */
    bool is_compact;
    int64_t free_start, free_end;
} area;

static void choose_sizes(bool is_crowded)
{
    int64_t share = (is_crowded ? CROWDED_JOB_BUDGET : JOB_BUDGET) / runtime.size;
    area.bytes = max64(SMALLEST_AREA, min64(1L << floor_log2((uint64_t)share), LARGEST_AREA));
    int64_t cache = is_crowded || cpu_has_fast_shared_cache() ? 0 : cpu_private_cache_bytes();
    area.window_bytes = cache > 0 ? max64(cache / WINDOWS_PER_CACHE, SMALLEST_WINDOW) : area.bytes;
    area.is_compact = is_crowded || cache > 0;
}

int64_t staging_window_bytes(int block_count, bool is_crowded)
{
    if (!area.bytes)
        choose_sizes(is_crowded);
    return min64(area.bytes / 2 / block_count, area.window_bytes);
}

static bool open_area(void)
{
    area.free_end = area.bytes;
    area.offset = heap_try_allocate(&runtime.segment, (size_t)area.bytes);
    area.start = area.offset ? segment_at(&runtime.segment, area.offset) : NULL;
    return area.start;
}

static struct staged *staged_at(int64_t position)
{
    return (struct staged *)(area.start + position);
}

static bool is_in_use(const struct staged *staged)
{
    for (int64_t rank = 0; rank < staged->rank_count; rank++)
        if (count_read(&staged->taken[rank]) != ALL_BYTES)
            return true;
    return false;
}

/* What is free and too short is left for the next time round. */
static void skip_to(int64_t position)
{
    if (area.free_start < area.free_end)
        *staged_at(area.free_start) =
            (struct staged){.room_bytes = area.free_end - area.free_start};
    area.free_start = area.free_end = position;
}

static bool find_room(int64_t bytes)
{
    for (int laps = 0; area.free_end - area.free_start < bytes;) {
        if (area.free_end == area.bytes) {
            skip_to(0);
            if (++laps == 2)
                return false;
        }
        const struct staged *next = staged_at(area.free_end);
        INVARIANT(next->room_bytes > 0 && area.free_end + next->room_bytes <= area.bytes);
        if (is_in_use(next))
            skip_to(area.free_end + next->room_bytes);
        else
            area.free_end += next->room_bytes;
    }
    return true;
}

struct staged *staging_take(int rank_count, int64_t bytes)
{
    bytes = round_up(bytes, LINE_PAIR);
    if ((!area.start && !open_area()) || bytes > area.bytes)
        return NULL;
    if (area.is_compact && area.free_start > 0 && !is_in_use(staged_at(0)))
        skip_to(0);
    if (!find_room(bytes))
        return NULL;
    struct staged *staged = staged_at(area.free_start);
    area.free_start += bytes;
    *staged = (struct staged){.room_bytes = bytes, .rank_count = rank_count};
    for (int rank = 0; rank < rank_count; rank++)
        atomic_init(&staged->taken[rank], ALL_BYTES);
    prefetch_for_writing(staged_at(area.free_end));
    return staged;
}

shm_offset staging_offset_of(const void *address)
{
    return area.offset + (shm_offset)((const char *)address - area.start);
}
