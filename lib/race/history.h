/* Who has accessed one rank's memory, and when each access was complete. All origins read and
 * write it. It goes by that rank's addresses, so it holds for windows that overlap too.
 *
 * An access replaces those that can show no race that it would not show itself. A history that
 * fills up all the same forgets old accesses, but never the latest half. */
#pragma once

#include "dtype/dtype.h"
#include "lib/comm/comm.h"
#include "lib/race/clock.h"
#include "lib/race/receipts.h"

/* Why a race is only worth a warning. */
enum doubt {
    DOUBT_NONE,
    DOUBT_LOCK_FREE,      /* it mixes atomic operations as lock-free algorithms do */
    DOUBT_UNSEEN_POLLING, /* may have ordered the two */
    DOUBT_POLLS,          /* one of the two */
};

struct race {
    enum conflict conflict; /* CONFLICT_NONE if there is no race */
    enum doubt doubt;
    struct window_access access, other;
    bool is_unfinished; /* the other */
    struct run bytes;
};

/* A visit holds the history's lock, so wait for nothing until it ends. */
struct history_visit {
    struct history *history;
    const struct comm *members; /* of the window */
    struct race race;           /* the worst so far */
};

struct history_visit history_open(struct history *history, const struct comm *members);
void history_close(const struct history_visit *visit);

/* Compares a piece of an access with the earlier ones, and records it. It is complete at once if
 * `unfinished` is NULL, and otherwise its receipt is added there. */
void history_add(struct history_visit *visit, const struct window_access *access, struct comb bytes,
                 struct receipts *unfinished);

/* The same for the first `bytes` of the data of a buffer, up to a limit of pieces. */
struct serials history_add_layout(struct history_visit *visit, struct window_access access,
                                  struct buffer layout, int64_t bytes, struct receipts *unfinished);

/* This rank has read the bytes by a means that is meant for waiting. So the writes that it may
 * have seen are complete as far as it is concerned, though their origins do not know yet. Tells
 * whether it is the first witness of any. */
bool history_witness(struct history_visit *visit, struct run bytes);

/* This rank has polled its memory unseen, or may have, and so witnessed the latest flags. */
void history_witness_flags(struct history *own, bool is_unsure);
