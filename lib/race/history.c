#include "lib/race/history.h"

/* Combs that interleave all turn up in each other's searches, so only so many of them stay. */
enum { MAX_INTERLEAVED = 1024 };

struct history_visit history_open(struct history *history, const struct comm *members)
{
    futex_lock(&history->lock);
    return (struct history_visit){.history = history, .members = members};
}

void history_close(const struct history_visit *visit)
{
    futex_unlock(&visit->history->lock);
}

struct moment {
    int rank;
    uint64_t time;
};

static struct moment end_of(const struct history *history, const struct record *record)
{
    if (!record->awaits_exposure)
        return (struct moment){record->access.origin, record->finished_at};
    const struct exposure *exposure = &history->exposures[record->finished_at % EXPOSURES];
    bool is_recent = exposure->number == record->finished_at;
    return (struct moment){history->owner, is_recent ? exposure->ended_at : 0};
}

static enum order order_of(const struct history *history, const struct record *record)
{
    struct moment end = end_of(history, record);
    enum order order = end.time == UNFINISHED ? ORDER_NONE : clock_order(end.rank, end.time);
    if (order == ORDER_CERTAIN || !record->witnessed_at)
        return order;
    enum order witnessed = clock_order(record->witness, record->witnessed_at);
    if (witnessed == ORDER_CERTAIN && record->is_witness_unsure)
        return ORDER_POSSIBLE;
    return witnessed > order ? witnessed : order;
}

static bool is_known_to_all(const struct history_visit *visit, const struct record *record)
{
    struct moment end = end_of(visit->history, record);
    for (int i = 0; i < visit->members->size; i++)
        if (!clock_of_rank_has_reached(visit->members->peers[i]->rank, end.rank, end.time))
            return false;
    return true;
}

static enum doubt doubt_about(const struct race *race, enum order order)
{
    const struct window_access *a = &race->access, *b = &race->other;
    bool is_passive = a->epoch == ACCESS_PASSIVE && b->epoch == ACCESS_PASSIVE;
    if (is_passive && (a->polls || b->polls) && a->origin != b->origin)
        return DOUBT_POLLS;
    if (order == ORDER_POSSIBLE)
        return DOUBT_UNSEEN_POLLING;
    bool swaps = a->op == OP_SWAP || b->op == OP_SWAP;
    return race->conflict == CONFLICT_OF_OPS && is_passive && swaps ? DOUBT_LOCK_FREE : DOUBT_NONE;
}

static void compare(struct history_visit *visit, const struct window_access *access,
                    const struct record *record, enum order order, struct run shared_bytes)
{
    enum conflict conflict = accesses_conflict(&record->access, access);
    if (!conflict || shared_bytes.bytes == 0)
        return;
    struct race race = {
        .conflict = conflict,
        .access = *access,
        .other = record->access,
        .is_unfinished = end_of(visit->history, record).time == UNFINISHED,
        .bytes = shared_bytes,
    };
    race.doubt = doubt_about(&race, order);
    if (!visit->race.conflict || race.doubt < visit->race.doubt)
        visit->race = race;
}

/* Whatever is ordered after the new access is then ordered after the old one too. */
static bool replaces(const struct window_access *access, const struct record *old, enum order order)
{
    bool is_alike = accesses_are_alike(access, &old->access);
    if (order == ORDER_CERTAIN)
        return is_alike || (access->writes && access->kind != ACCESS_ATOMIC);
    return is_alike && access->origin == old->access.origin;
}

static bool continues(const struct record *record, const struct record *old)
{
    return old->finished_at == record->finished_at && !old->awaits_exposure && !old->witnessed_at &&
           !record->access.has_request &&
           memcmp(&old->access, &record->access, sizeof old->access) == 0;
}

/* What becomes of an old record when a new one comes. */
enum fate { FATE_STAYS, FATE_MERGES, FATE_YIELDS_RANGE, FATE_GOES };

/* Compares the two, whose ranges overlap or touch. */
static enum fate meet(struct history_visit *visit, const struct record *record, struct comb bytes,
                      const struct record *old, struct comb old_bytes)
{
    bool has_same_teeth = teeth_are_equal(bytes.teeth, old_bytes.teeth);
    if (has_same_teeth && continues(record, old))
        return FATE_MERGES;
    if (old_bytes.end == bytes.start || bytes.end == old_bytes.start)
        return FATE_STAYS;
    enum order order = order_of(visit->history, old);
    if (order != ORDER_CERTAIN)
        compare(visit, &record->access, old, order, combs_overlap(bytes, old_bytes));
    if ((has_same_teeth || !bytes.teeth.stride) && replaces(&record->access, old, order))
        return FATE_YIELDS_RANGE;
    return order == ORDER_CERTAIN && is_known_to_all(visit, old) ? FATE_GOES : FATE_STAYS;
}

/* Takes what the new record replaces or continues out of the others. Returns the index for it. */
static uint32_t make_room(struct history_visit *visit, const struct record *record,
                          struct comb bytes)
{
    struct history *history = visit->history;
    int64_t start = bytes.start, end = bytes.end;
    uint32_t same_range = 0;
    const uint32_t *found;
    uint32_t count = records_find(history, start - 1, end + 1, &found);
    uint32_t comb_count = 0;
    for (const uint32_t *index = found; index < found + count; index++) {
        const struct record *old = record_at(history, *index);
        struct interval range = history->nodes[*index];
        enum fate fate =
            meet(visit, record, bytes, old, (struct comb){range.start, range.end, old->teeth});
        if (fate == FATE_STAYS && (!old->teeth.stride || ++comb_count <= MAX_INTERLEAVED))
            continue;
        if (fate == FATE_MERGES) {
            start = min64(start, range.start);
            end = max64(end, range.end);
        }
        if (!same_range && range.start == bytes.start && range.end == bytes.end)
            same_range = *index;
        else if (fate == FATE_YIELDS_RANGE)
            records_trim(history, *index, bytes.start, bytes.end);
        else
            records_forget(history, *index);
    }
    /* Loops come back to the same bytes, and then the tree stays as it is. */
    if (same_range && start == bytes.start && end == bytes.end)
        return same_range;
    if (same_range)
        records_forget(history, same_range);
    return records_add(history, start, end);
}

static bool may_raise_flag(const struct window_access *access, struct comb bytes)
{
    return access->writes && !access_is_local(access) && access->epoch == ACCESS_PASSIVE &&
           bytes.end - bytes.start <= FLAG_BYTES;
}

void history_add(struct history_visit *visit, const struct window_access *access, struct comb bytes,
                 struct receipts *unfinished)
{
    struct history *history = visit->history;
    struct record record = {
        .access = *access,
        .serial = ++history->latest_serial,
        .finished_at = unfinished ? UNFINISHED : clock_now(),
        .teeth = bytes.teeth,
    };
    uint32_t index = make_room(visit, &record, bytes);
    *record_at(history, index) = record;
    struct receipt receipt = {record.serial, index};
    if (unfinished)
        receipts_add(history, unfinished, receipt);
    if (may_raise_flag(access, bytes))
        history->flags[history->flag_count++ % RECENT_FLAGS] = receipt;
}

struct serials history_add_layout(struct history_visit *visit, struct window_access access,
                                  struct buffer layout, int64_t bytes, struct receipts *unfinished)
{
    uint64_t first_serial = visit->history->latest_serial + 1;
    /* A pair has gaps, so a piece of it need not start with an element. */
    struct element element = layout.type->element;
    bool has_phase = access.kind == ACCESS_ATOMIC && element.bytes && element.family != FAMILY_PAIR;
    struct comb_walk walk = comb_walk_start(layout, bytes, has_phase ? element.bytes : 1);
    for (struct comb comb; comb_walk_next(&walk, &comb);) {
        access.phase = (uint8_t)(comb.start % walk.unit);
        history_add(visit, &access, comb, unfinished);
    }
    return (struct serials){first_serial, visit->history->latest_serial};
}

static bool witness(struct record *record, bool is_unsure)
{
    bool is_known = record->witnessed_at && (is_unsure || !record->is_witness_unsure);
    if (is_known || !record->access.writes || record->access.origin == runtime.rank)
        return false;
    record->witness = (int16_t)runtime.rank;
    record->witnessed_at = clock_now();
    record->is_witness_unsure = is_unsure;
    return true;
}

bool history_witness(struct history_visit *visit, struct run bytes)
{
    const uint32_t *found;
    uint32_t count = records_find(visit->history, bytes.offset, bytes.offset + bytes.bytes, &found);
    bool is_first = false;
    for (uint32_t i = 0; i < count; i++)
        is_first |= witness(record_at(visit->history, found[i]), false);
    return is_first;
}

void history_witness_flags(struct history *own, bool is_unsure)
{
    static uint64_t seen_counts[2];
    uint64_t *seen_count = &seen_counts[is_unsure];
    if (*seen_count == own->flag_count)
        return;
    futex_lock(&own->lock);
    *seen_count = own->flag_count;
    for (uint64_t i = 0; i < RECENT_FLAGS && i < *seen_count; i++) {
        struct record *record = record_of(own, own->flags[i]);
        if (record)
            witness(record, is_unsure);
    }
    futex_unlock(&own->lock);
}
