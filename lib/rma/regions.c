#include "lib/rma/regions.h"

#include "impl/window.h"
#include "lib/rma/window.h"

#include <inttypes.h>
#include <string.h>

enum { FIRST_CAPACITY = 16 };

struct entry {
    struct map_node node; /* by address */
    struct region region;
    uint64_t serial;
    int64_t next_free;
};

/* Empty regions may lie inside others, so their keys have this bit, which no address has. */
static const uint64_t EMPTY = (uint64_t)1 << 63;

/* A full block is copied to a larger one. */
struct region_block {
    uintptr_t root;
    uint64_t attach_count;
    int64_t capacity;
    int64_t first_free; /* the last free entry leads to `capacity` */
    struct entry entries[];
};

static size_t block_bytes(int64_t capacity)
{
    return sizeof(struct region_block) + (size_t)capacity * sizeof(struct entry);
}

static struct region_block *block_of(const struct region_table *table, struct segment *segment)
{
    return table->block ? segment_at(segment, table->block) : NULL;
}

static struct map map_of(const struct region_block *block)
{
    return (struct map){block ? block->root : 0, (uintptr_t)block};
}

/* The last to have a key up to `key`, or NULL. */
static struct entry *last_up_to(const struct region_block *block, uint64_t key)
{
    struct map map = map_of(block);
    return MAP_ITEM(map_floor(&map, number_key(key)), struct entry, node);
}

static bool region_holds(const struct region *region, uintptr_t address)
{
    return address - region->address < (uint64_t)region->size;
}

/* Needs no order of its own: the program must order an access with a detach that concerns it. */
static uint64_t count_detaches(struct region_table *table)
{
    return atomic_load_explicit(&table->detach_count, memory_order_relaxed);
}

const struct region *regions_find(struct region_table *table, struct segment *segment,
                                  uintptr_t address, struct region_cache *cache)
{
    if (cache->detach_count == count_detaches(table) && region_holds(&cache->region, address))
        return &cache->region;

    spinlock_acquire(&table->lock);
    const struct entry *entry = last_up_to(block_of(table, segment), address);
    bool found = entry && region_holds(&entry->region, address);
    if (found)
        *cache = (struct region_cache){entry->region, count_detaches(table)};
    spinlock_release(&table->lock);
    return found ? &cache->region : NULL;
}

static struct region_block *own_block(const struct region_table *table)
{
    return block_of(table, &runtime.segment);
}

void regions_free(struct region_table *table)
{
    if (table->block)
        heap_free(&runtime.segment, table->block, block_bytes(own_block(table)->capacity));
}

static int make_room(struct region_table *table)
{
    static const struct region_block no_block;
    const struct region_block *old = table->block ? own_block(table) : &no_block;
    if (old->first_free < old->capacity)
        return MPI_SUCCESS;
    int64_t capacity = max64(2 * old->capacity, FIRST_CAPACITY);
    shm_offset grown = heap_try_allocate(&runtime.segment, block_bytes(capacity));
    if (!grown)
        return fail(MPI_ERR_RMA_ATTACH, "there is no shared memory left to list the region in");
    struct region_block *block = segment_at(&runtime.segment, grown);
    memcpy(block, old, block_bytes(old->capacity));
    for (; block->capacity < capacity; block->capacity++)
        block->entries[block->capacity].next_free = block->capacity + 1;
    regions_free(table);
    table->block = grown;
    return MPI_SUCCESS;
}

static int insert(struct region_table *table, struct region added)
{
    const struct entry *last = last_up_to(own_block(table), added.address + added.size - 1);
    if (added.size > 0 && last && last->region.address + last->region.size > added.address)
        return fail(MPI_ERR_RMA_ATTACH,
                    "the memory overlaps the %" PRId64 " bytes attached at 0x%" PRIxPTR,
                    last->region.size, last->region.address);
    int error = make_room(table);
    if (error)
        return error;
    struct region_block *block = segment_at(&runtime.segment, table->block);
    struct entry *entry = &block->entries[block->first_free];
    block->first_free = entry->next_free;
    *entry = (struct entry){.region = added, .serial = block->attach_count++};
    struct map map = map_of(block);
    map_insert(&map, &entry->node, number_key(added.address | (added.size ? 0 : EMPTY)));
    block->root = map.root;
    return MPI_SUCCESS;
}

static struct entry *newest_at(const struct region_block *block, uintptr_t address)
{
    struct map map = map_of(block);
    struct entry *filled = MAP_ITEM(map_find(&map, number_key(address)), struct entry, node);
    struct entry *empty = MAP_ITEM(map_find(&map, number_key(address | EMPTY)), struct entry, node);
    return !filled || (empty && empty->serial > filled->serial) ? empty : filled;
}

static int erase(struct region_table *table, const void *base)
{
    struct region_block *block = own_block(table);
    struct entry *entry = block ? newest_at(block, (uintptr_t)base) : NULL;
    if (!entry)
        return fail(MPI_ERR_RMA_ATTACH,
                    "nothing is attached at %p\n  Give the same base as to MPI_Win_attach.", base);
    struct map map = map_of(block);
    map_remove(&map, &entry->node);
    block->root = map.root;
    entry->next_free = block->first_free;
    block->first_free = entry - block->entries;
    atomic_fetch_add_explicit(&table->detach_count, 1, memory_order_relaxed);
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
    spinlock_acquire(&table->lock);
    error = insert(table, added);
    spinlock_release(&table->lock);
    return error;
}

int impl_win_detach(struct win *win, const void *base)
{
    int error = check_dynamic(win);
    if (error)
        return error;
    struct region_table *table = &win_own_target(win)->control->attached;
    spinlock_acquire(&table->lock);
    error = erase(table, base);
    spinlock_release(&table->lock);
    return error;
}
