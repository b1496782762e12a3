#include "lib/race/records.h"

#include "lib/process/runtime.h"
#include "shm/heap.h"

shm_offset history_offset(void)
{
    static shm_offset own;
    if (own)
        return own;
    /* The histories of a job take about 100 MiB when all are full, and more from 256 ranks on. */
    uint32_t capacity = (uint32_t)min64(max64(MIB / runtime.size, 4 * KIB), 256 * KIB);
    size_t item_bytes = sizeof(struct interval) + sizeof(struct record);
    own = heap_allocate(&runtime.segment, sizeof(struct history) + (capacity + 1) * item_bytes);
    struct history *history = segment_at(&runtime.segment, own);
    history->owner = runtime.rank;
    history->capacity = capacity;
    return own;
}

void records_forget(struct history *history, uint32_t index)
{
    history->root = intervals_remove(history->nodes, history->root, index);
    record_at(history, index)->serial = 0;
    history->nodes[index].left = history->first_free;
    history->first_free = index;
}

static void forget_an_old_one(struct history *history)
{
    uint64_t newest_old = history->latest_serial - history->capacity / 2;
    do
        history->next_victim = history->next_victim % history->capacity + 1;
    while (record_at(history, history->next_victim)->serial > newest_old);
    records_forget(history, history->next_victim);
}

static uint32_t take_free_index(struct history *history)
{
    if (!history->first_free && history->used_count < history->capacity)
        return ++history->used_count;
    if (!history->first_free)
        forget_an_old_one(history);
    uint32_t index = history->first_free;
    history->first_free = history->nodes[index].left;
    return index;
}

static void place(struct history *history, uint32_t index, int64_t start, int64_t end)
{
    history->nodes[index] = (struct interval){.start = start, .end = end};
    history->root = intervals_insert(history->nodes, history->root, index);
}

uint32_t records_add(struct history *history, int64_t start, int64_t end)
{
    uint32_t index = take_free_index(history);
    place(history, index, start, end);
    return index;
}

void records_trim(struct history *history, uint32_t index, int64_t start, int64_t end)
{
    struct interval old = history->nodes[index];
    if (start <= old.start && old.end <= end) {
        records_forget(history, index);
    } else if (start <= old.start || old.end <= end) {
        history->root = intervals_remove(history->nodes, history->root, index);
        if (start <= old.start)
            place(history, index, end, old.end);
        else
            place(history, index, old.start, start);
    }
}

uint32_t records_find(const struct history *history, int64_t start, int64_t end,
                      const uint32_t **indices)
{
    static uint32_t *found;
    if (!found)
        found = allocate(history->capacity * sizeof *found);
    *indices = found;
    return intervals_find(history->nodes, history->root, start, end, found);
}
