#include "lib/check/conflicts.h"

#include "dtype/cursor.h"
#include "lib/inspect/finding.h"

#include <inttypes.h>

/* Of an access with a scattered datatype, only the first runs are looked at. */
enum { RUNS_OF_ACCESS = 128 };

/* NULL if the two may happen together, and otherwise what to do. */
static const char *remedy_for(const struct listed_access *a, const struct listed_access *b)
{
    if (a->start >= b->end || b->start >= a->end || (!a->changes && !b->changes))
        return NULL;
    if (a->kind != ACCESS_ATOMIC || b->kind != ACCESS_ATOMIC)
        return a->identity == b->identity
                   ? NULL
                   : "Separate them with a fence, flush or unlock, or make both accumulates.";
    if (a->basic_type != b->basic_type)
        return "Accumulates are atomic together only if their basic datatype is the same.";
    /* Lock-free algorithms mix operations under a shared lock on purpose. */
    bool ops_differ = a->op && b->op && a->op != b->op;
    if (ops_differ && a->origin != b->origin && !a->is_passive)
        return "Accumulates of different origins in one epoch must use the same operation.";
    return NULL;
}

static const char *verb_of(const struct listed_access *access)
{
    return !access->changes ? "reads" : access->kind == ACCESS_WRITE ? "writes" : "updates";
}

static void report(const struct win *win, int target, const struct listed_access *access,
                   const struct listed_access *other)
{
    finding_report(
        "rma-conflict", segment_at(&runtime.segment, access->site),
        "RMA calls conflict within an epoch\n"
        "  This call %s bytes %" PRId64 " to %" PRId64 " of the window of rank %d,\n"
        "  and rank %d %s them in %s.\n  %s",
        verb_of(access), max64(access->start, other->start), min64(access->end, other->end) - 1,
        win->comm->peers[target]->rank, win->comm->peers[other->origin]->rank, verb_of(other),
        site_words(segment_at(&runtime.segment, other->site)).text, remedy_for(access, other));
}

static void remove_at(struct access_list *list, int index)
{
    list->items[index] = list->items[--list->count];
}

static void add(struct access_list *list, const struct listed_access *access)
{
    for (int i = 0; i < list->count; i++)
        if (list->items[i].identity == access->identity && list->items[i].start == access->start)
            return;
    if (list->count < LISTED_ACCESSES)
        list->items[list->count++] = *access;
    else
        list->items[list->next_victim++] = *access;
    list->next_victim %= LISTED_ACCESSES;
}

static struct listed_access next_piece(struct listed_access access, struct cursor *cursor,
                                       int64_t bytes)
{
    struct run run = cursor_next_run(cursor, bytes - cursor->position);
    access.start = run.offset;
    access.end = run.offset + run.bytes;
    return access;
}

void conflicts_check(struct access_list *list, const struct win *win, int target,
                     struct listed_access access, struct buffer layout, bool is_over)
{
    struct listed_access pieces[RUNS_OF_ACCESS];
    int piece_count = 0;
    struct cursor cursor;
    cursor_open(&cursor, layout);
    while (piece_count < RUNS_OF_ACCESS && cursor.position < buffer_bytes(layout))
        pieces[piece_count++] = next_piece(access, &cursor, buffer_bytes(layout));

    futex_lock(&list->lock);
    for (int i = list->count - 1; i >= 0; i--)
        if (list->items[i].fence_count != access.fence_count)
            remove_at(list, i);
    bool has_conflict = false;
    for (int piece = 0; piece < piece_count; piece++)
        for (int i = 0; i < list->count && !has_conflict; i++)
            if ((has_conflict = remedy_for(&pieces[piece], &list->items[i])))
                report(win, target, &pieces[piece], &list->items[i]);
    for (int piece = 0; !is_over && piece < piece_count; piece++)
        add(list, &pieces[piece]);
    futex_unlock(&list->lock);
}

void conflicts_forget(struct access_list *list, int origin, enum forgetting which)
{
    futex_lock(&list->lock);
    for (int i = list->count - 1; i >= 0; i--) {
        const struct listed_access *access = &list->items[i];
        bool is_own = access->origin == origin && (which == FORGET_OWN || access->fetches);
        if (which == FORGET_EXPOSURE ? !access->is_passive : is_own)
            remove_at(list, i);
    }
    futex_unlock(&list->lock);
}
