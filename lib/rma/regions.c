#include "lib/rma/regions.h"

#include "impl/window.h"
#include "lib/api/checks.h"
#include "lib/rma/window.h"

#include <inttypes.h>
#include <string.h>

enum { FIRST_CAPACITY = 16 };

/* How many regions start at or below `address`. */
static int64_t count_up_to(const struct region *regions, int64_t count, uintptr_t address)
{
    int64_t low = 0;
    while (low < count) {
        int64_t middle = low + (count - low) / 2;
        if (regions[middle].address <= address)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static bool region_holds(const struct region *region, uintptr_t address)
{
    return address - region->address < (uint64_t)region->size;
}

const struct region *regions_find(struct region_table *table, struct segment *segment,
                                  uintptr_t address, struct region_cache *cache)
{
    if (cache->detach_count == atomic_load(&table->detach_count) &&
        region_holds(&cache->region, address))
        return &cache->region;

    guard_enter(&table->guard);
    const struct region *regions = segment_at(segment, table->regions);
    int64_t below = count_up_to(regions, table->count, address);
    /* Empty regions may lie inside others. */
    while (below > 0 && regions[below - 1].size == 0)
        below--;
    bool found = below > 0 && region_holds(&regions[below - 1], address);
    if (found)
        *cache = (struct region_cache){regions[below - 1], atomic_load(&table->detach_count)};
    guard_leave(&table->guard);
    return found ? &cache->region : NULL;
}

static struct region *own_regions(const struct region_table *table)
{
    return segment_at(&runtime.segment, table->regions);
}

void regions_free(struct region_table *table)
{
    if (table->regions)
        heap_free(&runtime.segment, table->regions,
                  (size_t)table->capacity * sizeof(struct region));
}

static int make_room(struct region_table *table)
{
    if (table->count < table->capacity)
        return MPI_SUCCESS;
    int64_t capacity = max64(2 * table->capacity, FIRST_CAPACITY);
    shm_offset grown = heap_try_allocate(&runtime.segment, capacity * sizeof(struct region));
    if (!grown)
        return fail(MPI_ERR_RMA_ATTACH, "there is no shared memory left to list the region in");
    memcpy(segment_at(&runtime.segment, grown), own_regions(table),
           (size_t)table->count * sizeof(struct region));
    regions_free(table);
    table->regions = grown;
    table->capacity = capacity;
    return MPI_SUCCESS;
}

/* A region that shares a byte with `added`, or NULL. */
static const struct region *find_overlap(const struct region_table *table, struct region added)
{
    if (added.size == 0)
        return NULL;
    const struct region *regions = own_regions(table);
    int64_t below = count_up_to(regions, table->count, added.address + (uintptr_t)added.size - 1);
    while (below > 0 && regions[below - 1].size == 0)
        below--;
    const struct region *last = below > 0 ? &regions[below - 1] : NULL;
    return last && last->address + (uintptr_t)last->size > added.address ? last : NULL;
}

static int insert(struct region_table *table, struct region added)
{
    const struct region *other = find_overlap(table, added);
    if (other)
        return fail(MPI_ERR_RMA_ATTACH,
                    "the memory overlaps the %" PRId64 " bytes attached at 0x%" PRIxPTR,
                    other->size, other->address);
    int error = make_room(table);
    if (error)
        return error;
    struct region *regions = own_regions(table);
    int64_t at = count_up_to(regions, table->count, added.address);
    memmove(&regions[at + 1], &regions[at], (size_t)(table->count++ - at) * sizeof *regions);
    regions[at] = added;
    return MPI_SUCCESS;
}

static int erase(struct region_table *table, const void *base)
{
    struct region *regions = own_regions(table);
    int64_t at = count_up_to(regions, table->count, (uintptr_t)base) - 1;
    if (at < 0 || regions[at].address != (uintptr_t)base)
        return fail(MPI_ERR_RMA_ATTACH,
                    "nothing is attached at %p\n  Give the same base as to MPI_Win_attach.", base);
    memmove(&regions[at], &regions[at + 1], (size_t)(--table->count - at) * sizeof *regions);
    atomic_fetch_add(&table->detach_count, 1);
    return MPI_SUCCESS;
}

static int check_dynamic(const struct win *win)
{
    if (win->flavor == MPI_WIN_FLAVOR_DYNAMIC)
        return MPI_SUCCESS;
    return fail(MPI_ERR_RMA_FLAVOR,
                "the window is not dynamic\n  Make it with MPI_Win_create_dynamic.");
}

int impl_win_attach(struct win *win, void *base, MPI_Aint size)
{
    int error = check_dynamic(win);
    if (error)
        return error;
    if (size < 0)
        return reject_negative(MPI_ERR_SIZE, size, "size");
    if (!base && size > 0)
        return reject_null(MPI_ERR_BASE, "base");
    struct region added = {(uintptr_t)base, size,
                           segment_offset_of(&runtime.segment, base, (size_t)size)};
    struct region_table *table = &win_own_target(win)->control->attached;
    guard_enter(&table->guard);
    error = insert(table, added);
    guard_leave(&table->guard);
    return error;
}

int impl_win_detach(struct win *win, const void *base)
{
    int error = check_dynamic(win);
    if (error)
        return error;
    struct region_table *table = &win_own_target(win)->control->attached;
    guard_enter(&table->guard);
    error = erase(table, base);
    guard_leave(&table->guard);
    return error;
}
