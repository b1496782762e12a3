#include "lib/race/memory.h"

#include "lib/race/report.h"
#include "lib/race/signals.h"
#include "lib/race/sweeps.h"

#include <stdlib.h>

/* One member's memory, or one region that is attached. */
struct part {
    struct map_node node; /* in its window, by address */
    struct raced_window *window;
    int rank;
    int64_t shift; /* from this process's addresses to that member's */
    uint32_t index;
};

/* The three arrays have one length. Unused ranges are chained by `left`. */
static struct interval *ranges;
static struct part **parts;
static uint32_t *found;
static uint32_t length, root, first_unused;

static void grow(void)
{
    uint32_t old_length = length ? length : 1;
    length = 2 * old_length;
    ranges = reallocate(ranges, length * sizeof *ranges);
    parts = reallocate(parts, length * sizeof(struct part *));
    found = reallocate(found, length * sizeof *found);
    ranges[0] = (struct interval){0};
    for (uint32_t index = old_length; index < length; index++) {
        ranges[index].left = first_unused;
        first_unused = index;
    }
}

static void add_part(struct raced_window *window, int rank, struct run range, int64_t shift)
{
    if (range.bytes == 0)
        return;
    if (!first_unused)
        grow();
    uint32_t index = first_unused;
    first_unused = ranges[index].left;
    ranges[index] = (struct interval){.start = range.offset, .end = range.offset + range.bytes};
    root = intervals_insert(ranges, root, index);
    parts[index] = allocate(sizeof(struct part));
    *parts[index] = (struct part){.window = window, .rank = rank, .shift = shift, .index = index};
    map_insert(&window->parts, &parts[index]->node, number_key((uint64_t)range.offset));
    sweeps_watch(range);
}

void memory_add_window(struct raced_window *window)
{
    for (int rank = 0; rank < window->size; rank++) {
        const struct target *target = &window->win->targets[rank];
        int64_t here = (int64_t)(uintptr_t)target->memory;
        if (here && (rank == window->win->rank || raced_window_is_shared(window)))
            add_part(window, rank, (struct run){here, target->size},
                     (int64_t)target->address - here);
    }
}

void memory_attach(struct raced_window *window, struct run range)
{
    add_part(window, window->win->rank, range, 0);
}

void memory_detach(struct raced_window *window, int64_t address)
{
    struct map_node *node = map_find(&window->parts, number_key((uint64_t)address));
    struct part *part = MAP_ITEM(node, struct part, node);
    if (!part)
        return;
    sweeps_forget((struct run){address, ranges[part->index].end - address});
    root = intervals_remove(ranges, root, part->index);
    ranges[part->index].left = first_unused;
    first_unused = part->index;
    map_remove(&window->parts, node);
    free(part);
}

void memory_remove_window(struct raced_window *window)
{
    while (map_size(&window->parts) > 0)
        memory_detach(window, (int64_t)map_last(&window->parts)->key.number);
}

static uint32_t find_parts(struct run range)
{
    return intervals_find(ranges, root, range.offset, range.offset + range.bytes, found);
}

bool memory_has_windows(void)
{
    return root != 0;
}

bool memory_is_in_window(struct run range)
{
    return find_parts(range) > 0;
}

struct window_access local_access(shm_offset site, bool writes)
{
    return (struct window_access){
        .site = site,
        .origin = (int16_t)runtime.rank,
        .kind = writes ? ACCESS_STORE : ACCESS_LOAD,
        .reads = !writes,
        .writes = writes,
    };
}

static void record(const struct window_access *access, const struct part *part, struct comb bytes)
{
    const struct raced_window *window = part->window;
    const struct raced_target *target = &window->targets[part->rank];
    struct history_visit visit = history_open(target->history, window->win->comm);
    history_add(&visit, access, bytes, NULL);
    if (access->polls)
        history_witness(&visit, (struct run){bytes.start, bytes.end - bytes.start});
    history_close(&visit);
    if (visit.race.conflict)
        race_report(&visit.race, window->win, part->rank);
    if (access->polls)
        signals_learn_as_poller(target->signals);
    if (access->polls && raced_window_is_shared(window))
        clock_learn(gate_of(window, 0, GATE_SYNC));
}

void memory_access(struct window_access access, struct comb bytes)
{
    uint32_t count = find_parts((struct run){bytes.start, bytes.end - bytes.start});
    for (uint32_t i = 0; i < count; i++) {
        const struct part *part = parts[found[i]];
        struct comb inside = {max64(bytes.start, ranges[part->index].start),
                              min64(bytes.end, ranges[part->index].end), bytes.teeth};
        if (!part->window->win)
            continue;
        record(&access, part, comb_shifted(inside, part->shift));
        /* Windows that overlap have one history. */
        if (inside.start == bytes.start && inside.end == bytes.end)
            return;
    }
}

void memory_raise_flag(struct run range)
{
    uint32_t count = find_parts(range);
    for (uint32_t i = 0; i < count; i++) {
        const struct raced_window *window = parts[found[i]]->window;
        if (window->win && raced_window_is_shared(window))
            clock_give(gate_of(window, 0, GATE_SYNC));
    }
}
