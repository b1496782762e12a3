#include "lib/inspect/watch.h"

#include "lib/inspect/sites.h"
#include "shm/base/map.h"

#include <errno.h>

/* A watcher's memory is cut into pages, those into lines, and those into bytes. A range is counted
 * in the largest cells that it fills, and in all cells above those. The cells of a level are hashed
 * by their address, so a test needs no lock, and errs only towards yes. */
enum { LEVELS = 3, CELLS_OF_LEVEL = 1 << 18 };

static const int level_bits[LEVELS] = {WATCHED_PAGE_BITS, WATCHED_LINE_BITS, 0};

struct cell {
    _Atomic uint32_t reaching[TOUCH_KINDS], filling[TOUCH_KINDS];
};

struct watch_cells {
    struct cell levels[LEVELS][CELLS_OF_LEVEL];
};

/* The addresses from `start` up to `end`. */
struct addresses {
    uintptr_t start, end;
};

/* Its address is null in a program that is not checked. */
#pragma weak ringmpi_checked_runtime

static struct watcher *_Atomic watchers;

static struct cell *cell_at(const struct watcher *watcher, int level, uintptr_t address)
{
    return &watcher->cells->levels[level][(address >> level_bits[level]) % CELLS_OF_LEVEL];
}

/* Takes from `span` what lies in its first cell. */
static struct addresses take_piece(struct addresses *span, int level)
{
    uintptr_t last = span->start | (((uintptr_t)1 << level_bits[level]) - 1);
    struct addresses piece = {span->start, last < span->end ? last + 1 : span->end};
    span->start = piece.end;
    return piece;
}

/* The program's own synchronization orders a count before the touches that must see it. */
static uint32_t count_of(const _Atomic uint32_t *count)
{
    return atomic_load_explicit(count, memory_order_relaxed);
}

static void change_count(_Atomic uint32_t *count, int change)
{
    atomic_store_explicit(count, count_of(count) + (uint32_t)change, memory_order_relaxed);
}

/* The runtime's tables sum up the first two levels of all watchers. */
static void change_summary(int level, uintptr_t address, bool fills, int kind, int change)
{
    struct checked_runtime *summary = checked_runtime();
    if (level == 0)
        change_count(&summary->watched_pages[kind][watched_page_index(address)], change);
    if (level == 0 && fills)
        change_count(&summary->filled_pages[kind][watched_page_index(address)], change);
    if (level == 1)
        change_count(&summary->watched_lines[kind][watched_line_index(address)], change);
}

static void mark(const struct watcher *watcher, int level, struct addresses span, unsigned kinds,
                 int change)
{
    while (span.start < span.end) {
        struct addresses piece = take_piece(&span, level);
        struct cell *cell = cell_at(watcher, level, piece.start);
        bool fills = (piece.end - piece.start) >> level_bits[level];
        for (int kind = 0; kind < TOUCH_KINDS; kind++) {
            if (!(kinds >> kind & 1))
                continue;
            change_count(fills ? &cell->filling[kind] : &cell->reaching[kind], change);
            change_summary(level, piece.start, fills, kind, change);
        }
        if (!fills && level + 1 < LEVELS)
            mark(watcher, level + 1, piece, kinds, change);
    }
}

static bool is_watched(const struct watcher *watcher, int level, struct addresses span,
                       enum touch_kind kind)
{
    while (span.start < span.end) {
        struct addresses piece = take_piece(&span, level);
        const struct cell *cell = cell_at(watcher, level, piece.start);
        if (count_of(&cell->filling[kind]) ||
            (level + 1 < LEVELS && count_of(&cell->reaching[kind]) &&
             is_watched(watcher, level + 1, piece, kind)))
            return true;
    }
    return false;
}

static void tell(const struct watcher *watcher, const struct touch *touch)
{
    int saved_errno = errno;
    lock_acquire();
    watcher->touched(touch);
    lock_release();
    errno = saved_errno;
}

/* A thread that holds the lock outside a call is a helper of ours, or is telling a watcher. */
static void hear(const struct touch *touch)
{
    if (current_call || lock_holds() || runtime.is_forked)
        return;
    struct addresses span = {touch->address, touch->address + touch->bytes};
    for (const struct watcher *watcher = watchers; watcher; watcher = watcher->next)
        if (!(watcher->absorbs && watcher->absorbs(touch)) &&
            is_watched(watcher, 0, span, touch->kind))
            tell(watcher, touch);
}

struct checked_runtime *checked_runtime(void)
{
    return &ringmpi_checked_runtime;
}

static struct addresses span_of(struct run range)
{
    return (struct addresses){(uintptr_t)range.offset,
                              (uintptr_t)range.offset + (uintptr_t)range.bytes};
}

void watch_add(struct watcher *watcher, struct run range, unsigned kinds)
{
    if (!checked_runtime())
        return;
    if (!watcher->cells) {
        watcher->cells = allocate_zeroed(1, sizeof *watcher->cells);
        watcher->next = watchers;
        /* Pairs with the load in hear(). */
        watchers = watcher;
        checked_runtime()->touched = hear;
    }
    mark(watcher, 0, span_of(range), kinds, 1);
}

void watch_remove(struct watcher *watcher, struct run range, unsigned kinds)
{
    if (watcher->cells)
        mark(watcher, 0, span_of(range), kinds, -1);
}

/* Sites are made of calls, so a deed poses as one. */
static struct call call_of_deed(const char *name, const void *code)
{
    static struct map deeds;
    struct deed {
        struct map_node node;
        struct procedure *procedure;
    } *deed = MAP_ITEM(map_find(&deeds, text_key(name)), struct deed, node);
    if (!deed) {
        deed = allocate_zeroed(1, sizeof *deed);
        deed->procedure = allocate_zeroed(1, sizeof *deed->procedure);
        snprintf(deed->procedure->name, sizeof deed->procedure->name, "%s", name);
        map_insert(&deeds, &deed->node, text_key(name));
    }
    return (struct call){.procedure = deed->procedure, .caller = code};
}

struct site *site_of_code(const char *deed, const void *code)
{
    struct call call = call_of_deed(deed, code);
    return site_of(&call);
}

struct site *site_of_touch(const struct touch *touch)
{
    return site_of_code(touch->deed, touch->code);
}

/* Frames that are further apart lie on different stacks. */
enum { MAX_FRAME_BYTES = 1 << 30 };

struct stack_frame frame_holding(const struct call *call, int64_t address)
{
    const struct frames *frames = frames_of(call);
    for (int i = 0; i + 1 < frames->count; i++) {
        int64_t start = (int64_t)(uintptr_t)(frames->slots[i] + 1);
        int64_t end = (int64_t)(uintptr_t)(frames->slots[i + 1] + 1);
        if (start <= address && address < end && end - start < MAX_FRAME_BYTES)
            return (struct stack_frame){{start, end - start}, (const void *)frames->returns[i]};
    }
    return (struct stack_frame){0};
}

struct run frame_of_touch(const struct touch *touch)
{
    struct call call = call_of_deed(touch->deed, touch->code);
    return frame_holding(&call, (int64_t)touch->address).memory;
}
