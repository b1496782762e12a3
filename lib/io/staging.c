#include "lib/io/staging.h"

#include "lib/io/coverage.h"

enum {
    /* Together the windows should fit a shared cache. */
    WINDOW_BYTES = 512 * KIB,
    WINDOW_SLOTS = 4,
    PAGE_BYTES = 4 * KIB,
};

struct window {
    alignas(LINE_PAIR) _Atomic int32_t visitors;

    /* For reading: one more than the number of the window being loaded, and of the one loaded. */
    _Atomic uint64_t claimed, loaded;
    int64_t loaded_bytes;
    int load_error;

    alignas(LINE_PAIR) uint64_t coverage[WINDOW_BYTES / COVERAGE_WORD_BITS];
    char data[WINDOW_BYTES];
};

struct staging {
    _Atomic uint64_t retired; /* the windows before this one have left their slots */
    uint64_t failed_range;    /* the `end` of the latest access whose writing failed, */
    int write_error;          /* and why */
    struct window slots[WINDOW_SLOTS];
};

static struct staging *staging_of(const struct file *file)
{
    return segment_at(file_segment(file), atomic_load(&file->commons->staging_block));
}

static struct window *window_at(struct staging *staging, uint64_t number)
{
    return &staging->slots[number % WINDOW_SLOTS];
}

static bool has_slot(const struct staging *staging, uint64_t number)
{
    /* Pairs with the addition in retire_window(): nobody uses the slot's old contents any more. */
    return number < atomic_load(&staging->retired) + WINDOW_SLOTS;
}

static int64_t window_offset(const struct access *access, uint64_t number)
{
    return access->windows.file_offset + (int64_t)(number - access->windows.first) * WINDOW_BYTES;
}

static void ring_everyone(const struct comm *comm)
{
    for (int rank = 0; rank < comm->size; rank++)
        doorbell_ring(&comm->peers[rank]->process->bell);
}

/* Counts this rank out of its next window, and says whether it was the last. */
static bool leave_window(struct access *access, struct window *window)
{
    access->windows.next++;
    /* Pairs with later visitors' additions, and with the compare-and-exchange in try_to_write(). */
    return atomic_fetch_add(&window->visitors, 1) + 1 == access->file->comm->size;
}

static void retire_window(const struct access *access, struct staging *staging)
{
    /* Pairs with the loads in has_slot(), try_to_write() and staging_is_done(). */
    atomic_fetch_add(&staging->retired, 1);
    ring_everyone(access->file->comm);
}

static void copy_into(struct access *access, struct window *window, int64_t window_start)
{
    struct coverage_pen pen = {.words = window->coverage};
    while (access_has_more(access) && access->walk.offset - window_start < WINDOW_BYTES) {
        int64_t place = access->walk.offset - window_start;
        int64_t bytes = min64(access->walk.length, WINDOW_BYTES - place);
        cursor_pack(&access->memory, window->data + place, bytes);
        coverage_mark(&pen, (uint64_t)place, (uint64_t)(place + bytes - 1));
        access_advance(access, bytes);
    }
    coverage_lift(&pen);
}

static bool try_to_deposit(struct access *access, struct staging *staging)
{
    uint64_t number = access->windows.next;
    if (number == access->windows.end || !has_slot(staging, number))
        return false;
    struct window *window = window_at(staging, number);
    copy_into(access, window, window_offset(access, number));
    if (leave_window(access, window))
        ring_everyone(access->file->comm);
    return true;
}

/* Writes around the holes, and returns an errno value or 0. */
static int write_covered(int fd, struct window *window, int64_t window_start)
{
    int error = 0;
    int64_t start = coverage_find(window->coverage, 0, WINDOW_BYTES, true);
    while (start < WINDOW_BYTES && !error) {
        int64_t end = coverage_find(window->coverage, start, WINDOW_BYTES, false);
        system_transfer(fd, DIRECTION_WRITE, window->data + start, end - start,
                        window_start + start, &error);
        start = coverage_find(window->coverage, end, WINDOW_BYTES, true);
    }
    return error;
}

/* Only the oldest window is written. The kernel lets one writer at a time into a file, so a second
 * would only spin while it could be copying. */
static bool try_to_write(struct access *access, struct staging *staging)
{
    uint64_t number = atomic_load(&staging->retired);
    struct window *window = window_at(staging, number);
    int32_t everyone = access->file->comm->size;
    if (number < access->windows.first || number >= access->windows.end ||
        atomic_load(&window->visitors) != everyone ||
        !atomic_compare_exchange_strong(&window->visitors, &everyone, 0))
        return false;

    if (staging->failed_range != access->windows.end) {
        staging->write_error =
            write_covered(access->file->fd, window, window_offset(access, number));
        if (staging->write_error)
            staging->failed_range = access->windows.end;
    }
    memset(window->coverage, 0, sizeof window->coverage);
    retire_window(access, staging);
    return true;
}

static bool try_to_pick(struct access *access, struct staging *staging)
{
    uint64_t number = access->windows.next;
    struct window *window = window_at(staging, number);
    /* Pairs with the store in load_window(). */
    if (atomic_load(&window->loaded) != number + 1)
        return false;
    access_pick(access, window->data, window_offset(access, number), window->loaded_bytes);
    if (window->loaded_bytes < WINDOW_BYTES && access_has_more(access)) {
        access->system_error = window->load_error;
        view_walk_stop(&access->walk);
    }
    if (leave_window(access, window)) {
        atomic_store(&window->visitors, 0);
        retire_window(access, staging);
    }
    return true;
}

static void load_window(struct access *access, struct window *window, uint64_t number)
{
    int64_t offset = window_offset(access, number);
    window->load_error = 0;
    window->loaded_bytes = system_transfer(access->file->fd, DIRECTION_READ, window->data,
                                           min64(WINDOW_BYTES, access->windows.file_end - offset),
                                           offset, &window->load_error);
    /* Pairs with the load in try_to_pick(). */
    atomic_store(&window->loaded, number + 1);
    ring_everyone(access->file->comm);
}

static bool try_to_load(struct access *access, struct staging *staging)
{
    for (uint64_t number = access->windows.next;
         number < access->windows.end && has_slot(staging, number); number++) {
        struct window *window = window_at(staging, number);
        if (atomic_load(&window->claimed) != number + 1 &&
            atomic_exchange(&window->claimed, number + 1) != number + 1) {
            load_window(access, window, number);
            return true;
        }
    }
    return false;
}

void staging_begin(struct access *access, int64_t start, int64_t end)
{
    struct file *file = access->file;
    heap_allocate_once(file_segment(file), &file->commons->staging_block, sizeof(struct staging));
    /* The page cache works fastest on large, aligned pieces. */
    start -= start % (end - start > WINDOW_BYTES ? WINDOW_BYTES : PAGE_BYTES);
    uint64_t first = file->window_count;
    file->window_count += (uint64_t)((end - start - 1) / WINDOW_BYTES + 1);
    access->windows = (struct window_range){first, first, file->window_count, start, end};
}

bool staging_step(struct access *access)
{
    struct staging *staging = staging_of(access->file);
    if (access->direction == DIRECTION_WRITE)
        return try_to_deposit(access, staging) || try_to_write(access, staging);
    return try_to_pick(access, staging) || try_to_load(access, staging);
}

bool staging_is_done(const struct access *access)
{
    if (access->direction == DIRECTION_READ)
        return access->windows.next == access->windows.end;
    return atomic_load(&staging_of(access->file)->retired) >= access->windows.end;
}

void staging_end(struct access *access)
{
    const struct staging *staging = staging_of(access->file);
    if (access->direction == DIRECTION_WRITE && staging->failed_range == access->windows.end) {
        access->system_error = staging->write_error;
        access->moved = 0;
    }
}

void staging_free(struct file *file)
{
    shm_offset block = atomic_load(&file->commons->staging_block);
    if (block)
        heap_free(file_segment(file), block, sizeof(struct staging));
}
