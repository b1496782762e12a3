#include "tools/checked/blocks.h"

#include "shm/base/list.h"
#include "shm/base/map.h"

#include <pthread.h>

/* Small blocks are spread over shelves by the zone in which they start, so that trees stay low and
 * threads apart. Such a block ends in that zone or the next. The last shelf has all others. */
enum { ZONE_BYTES = 64 * KIB, SMALL_SHELVES = 256 };

/* How much freed memory a shelf holds back. Each block counts as at least the last number. */
enum { BURIED_SMALL_BYTES = 128 * KIB, BURIED_LARGE_BYTES = 32 * MIB, BURIED_BLOCK_BYTES = KIB };

struct block {
    struct map_node node;
    struct list grave; /* if it is freed */
    struct memory_object object;
};

static struct shelf {
    pthread_mutex_t mutex; /* for which zeros are the initial value */
    struct map blocks;
    struct list graves; /* the oldest first */
    int64_t buried_bytes;
} shelves[SMALL_SHELVES + 1];

static struct shelf *const large_shelf = &shelves[SMALL_SHELVES];

static struct shelf *small_shelf(uintptr_t address)
{
    return &shelves[address / ZONE_BYTES % SMALL_SHELVES];
}

static struct shelf *shelf_of(struct memory_object object)
{
    return object.bytes < ZONE_BYTES ? small_shelf(object.start) : large_shelf;
}

static int64_t buried_bytes_of(const struct block *block)
{
    return max64((int64_t)block->object.bytes, BURIED_BLOCK_BYTES);
}

static void remove_block(struct shelf *shelf, struct block *block)
{
    map_remove(&shelf->blocks, &block->node);
    if (block->object.storage == STORAGE_FREED) {
        list_remove(&block->grave);
        shelf->buried_bytes -= buried_bytes_of(block);
    }
    next_allocator.free(block);
}

static struct block *block_at(const struct shelf *shelf, uintptr_t start)
{
    return MAP_ITEM(map_find(&shelf->blocks, number_key(start)), struct block, node);
}

/* Returns NULL if there is no memory for the record, and the block then goes unchecked. */
static struct block *insert_block(struct shelf *shelf, struct memory_object object)
{
    struct block *block = next_allocator.malloc(sizeof *block);
    if (block) {
        block->object = object;
        map_insert(&shelf->blocks, &block->node, number_key(object.start));
    }
    return block;
}

void blocks_add(struct memory_object block)
{
    struct shelf *shelf = shelf_of(block);
    pthread_mutex_lock(&shelf->mutex);
    struct block *same = block_at(shelf, block.start);
    if (same)
        remove_block(shelf, same);
    insert_block(shelf, block);
    pthread_mutex_unlock(&shelf->mutex);
}

static bool take_from(struct shelf *shelf, uintptr_t start, struct memory_object *object)
{
    pthread_mutex_lock(&shelf->mutex);
    struct block *block = block_at(shelf, start);
    bool is_found = block;
    if (is_found) {
        *object = block->object;
        remove_block(shelf, block);
    }
    pthread_mutex_unlock(&shelf->mutex);
    return is_found;
}

bool blocks_take(const void *start, struct memory_object *block)
{
    uintptr_t address = (uintptr_t)start;
    return take_from(small_shelf(address), address, block) ||
           take_from(large_shelf, address, block);
}

static void free_oldest(struct shelf *shelf)
{
    struct block *oldest = CONTAINER_OF(shelf->graves.next, struct block, grave);
    void *memory = (void *)oldest->object.start;
    remove_block(shelf, oldest);
    next_allocator.free(memory);
}

void blocks_bury(struct memory_object block)
{
    struct shelf *shelf = shelf_of(block);
    block.storage = STORAGE_FREED;
    pthread_mutex_lock(&shelf->mutex);
    if (!shelf->graves.next)
        list_init(&shelf->graves);
    struct block *buried = insert_block(shelf, block);
    if (buried) {
        list_append(&shelf->graves, &buried->grave);
        shelf->buried_bytes += buried_bytes_of(buried);
    } else {
        next_allocator.free((void *)block.start);
    }
    while (shelf->buried_bytes > (shelf == large_shelf ? BURIED_LARGE_BYTES : BURIED_SMALL_BYTES))
        free_oldest(shelf);
    pthread_mutex_unlock(&shelf->mutex);
}

/* Keeps the candidate that starts last, since one block may start where another ends. */
static void look_in(struct shelf *shelf, uintptr_t address, struct memory_object *best)
{
    pthread_mutex_lock(&shelf->mutex);
    const struct block *block =
        MAP_ITEM(map_floor(&shelf->blocks, number_key(address)), struct block, node);
    if (block && block->object.start > best->start)
        *best = block->object;
    pthread_mutex_unlock(&shelf->mutex);
}

bool blocks_find(uintptr_t address, struct memory_object *block)
{
    *block = (struct memory_object){0};
    look_in(small_shelf(address), address, block);
    look_in(small_shelf(address - ZONE_BYTES), address, block);
    look_in(large_shelf, address, block);
    /* A page that follows a block may be anybody's. */
    bool starts_page = address % (1 << WATCHED_PAGE_BITS) == 0;
    return block->start && address - block->start < block->bytes + !starts_page;
}
