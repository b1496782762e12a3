#include "lib/check/touches.h"

#include "lib/inspect/finding.h"
#include "lib/inspect/watch.h"

#include <inttypes.h>

static struct list watched_claims = LIST_INITIALIZER(watched_claims);

/* The first byte of `range` that the claim has, or 0. */
static int64_t first_shared_byte(const struct buffer_claim *claim, struct run range)
{
    int64_t low = 0;
    for (int64_t high = claim->run_count; low < high;) {
        int64_t middle = (low + high) / 2;
        if (run_end(claim->runs[middle]) <= range.offset)
            low = middle + 1;
        else
            high = middle;
    }
    bool is_shared = low < claim->run_count && claim->runs[low].offset < run_end(range);
    return is_shared ? max64(claim->runs[low].offset, range.offset) : 0;
}

static unsigned forbidden_kinds(const struct buffer_claim *claim)
{
    return WATCH_FREES | (claim->is_window ? 0 : WATCH_STORES) |
           (claim->is_written ? WATCH_LOADS : 0);
}

static struct buffer_claim *find_claim(struct run range, enum touch_kind kind)
{
    LIST_FOR_EACH (link, &watched_claims) {
        struct buffer_claim *claim = CONTAINER_OF(link, struct buffer_claim, watch_link);
        if ((forbidden_kinds(claim) >> kind & 1) && first_shared_byte(claim, range))
            return claim;
    }
    return NULL;
}

static void report_access(struct buffer_claim *claim, struct run range, const struct touch *touch)
{
    claim->is_frozen = false;
    finding_report("buffer-in-use", site_of_touch(touch),
                   "buffer used before completion\n"
                   "  This %s byte %" PRId64 " of the %s that %s is still %s.\n"
                   "  Complete that operation first, or use another buffer.",
                   touch->kind == TOUCH_LOAD ? "reads" : "writes",
                   first_shared_byte(claim, range) - claim->runs[0].offset, claim->name,
                   site_words(claim->site).text, claim->is_written ? "writing" : "reading");
}

static void report_loss(struct buffer_claim *claim, const struct site *site, bool is_return)
{
    const char *deed = is_return ? "This function has on its stack" : "This frees";
    claim->is_frozen = false;
    claim->lost_at = site;
    touches_unwatch(claim);
    /* Programs often free the memory just before the window, when nobody uses it any more. */
    if (claim->is_window)
        finding_report(is_return ? "buffer-freed" : "window-freed", site,
                       "memory freed while it is in a window\n"
                       "  %s the memory that was given to %s.\n"
                       "  Keep it until MPI_Win_free or MPI_Win_detach.",
                       deed, site_words(claim->site).text);
    else
        finding_report("buffer-freed", site,
                       "buffer freed before completion\n"
                       "  %s the %s that %s is still %s.\n"
                       "  Keep it until that operation is complete.",
                       deed, claim->name, site_words(claim->site).text,
                       claim->is_written ? "writing" : "reading");
}

void touches_check_free(struct run memory, const struct site *site)
{
    for (struct buffer_claim *claim; (claim = find_claim(memory, TOUCH_FREE));)
        report_loss(claim, site, false);
}

static void look_at_touch(const struct touch *touch)
{
    if (calls_are(CALLS_NOT_READY))
        return;
    bool is_return = touch->kind == TOUCH_RETURN;
    struct run range = {(int64_t)touch->address, (int64_t)touch->bytes};
    if (is_return)
        range = frame_of_touch(touch);
    struct buffer_claim *claim = find_claim(range, is_return ? TOUCH_FREE : touch->kind);
    if (!claim)
        return;
    if (is_return)
        report_loss(claim, site_of_touch(touch), true);
    else if (touch->kind == TOUCH_FREE)
        touches_check_free(range, site_of_touch(touch));
    else
        report_access(claim, range, touch);
}

static struct watcher watcher = {.touched = look_at_touch};

static void change_watch(const struct buffer_claim *claim,
                         void (*change)(struct watcher *watcher, struct run range, unsigned kinds))
{
    for (int64_t i = 0; i < claim->run_count; i++)
        change(&watcher, claim->runs[i], forbidden_kinds(claim));
    change(&watcher, claim->frame, WATCH_RETURNS);
}

void touches_watch(struct buffer_claim *claim)
{
    if (!checked_runtime() || claim->run_count == 0)
        return;
    int64_t start = claim->runs[0].offset;
    claim->frame = frame_holding(current_call, start).memory;
    if (claim->frame.bytes > 0)
        claim->frame.bytes = start + 1 - claim->frame.offset;
    claim->is_watched = true;
    list_append(&watched_claims, &claim->watch_link);
    change_watch(claim, watch_add);
}

void touches_unwatch(struct buffer_claim *claim)
{
    if (!claim->is_watched)
        return;
    claim->is_watched = false;
    list_remove(&claim->watch_link);
    change_watch(claim, watch_remove);
}
