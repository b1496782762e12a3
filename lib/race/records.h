/* How a history is stored: records of accesses, in the order of the bytes that they cover. Hold the
 * history's lock for all of this. */
#pragma once

#include "lib/race/access.h"
#include "lib/race/comb.h"
#include "lib/race/intervals.h"
#include "shm/os/futex.h"

#define UNFINISHED UINT64_MAX

enum { EXPOSURES = 256, RECENT_FLAGS = 16 };

struct record {
    struct window_access access;
    uint64_t serial;      /* 0 in a free record */
    uint64_t finished_at; /* by the origin's clock; or UNFINISHED; or the exposure that it awaits */
    uint64_t witnessed_at; /* by the clock of `witness`, or 0 */
    struct teeth teeth;    /* within the range of its node */
    int16_t witness;
    bool is_witness_unsure;
    bool awaits_exposure;
};

/* Names a record, which the history may have forgotten since. */
struct receipt {
    uint64_t serial;
    uint32_t index;
};

struct exposure {
    uint64_t number, ended_at;
};

struct history {
    struct futex_lock lock;
    int32_t owner;
    uint32_t capacity, root, first_free, used_count, next_victim;
    uint64_t latest_serial, latest_exposure;
    _Atomic uint64_t flag_count;          /* the owner may look at it without the lock */
    struct receipt flags[RECENT_FLAGS];   /* the latest writes that the owner may be polling for */
    struct exposure exposures[EXPOSURES]; /* the latest */
    struct interval nodes[];              /* and then as many records */
};

/* This rank's, which is made on first use and lives for good. */
shm_offset history_offset(void);

static inline struct record *record_at(struct history *history, uint32_t index)
{
    return (struct record *)(history->nodes + history->capacity + 1) + index;
}

/* NULL if it is forgotten. */
static inline struct record *record_of(struct history *history, struct receipt receipt)
{
    struct record *record = record_at(history, receipt.index);
    return record->serial == receipt.serial ? record : NULL;
}

/* Returns the index of a record for these bytes, which the caller fills in. */
uint32_t records_add(struct history *history, int64_t start, int64_t end);
void records_forget(struct history *history, uint32_t index);

/* Takes these bytes out of a record's, unless that would cut it in two. */
void records_trim(struct history *history, uint32_t index, int64_t start, int64_t end);

/* Counts those that overlap these bytes. Their indices are valid until the next search. */
uint32_t records_find(const struct history *history, int64_t start, int64_t end,
                      const uint32_t **indices);
