#include "lib/race/receipts.h"

#include "lib/race/clock.h"

static bool is_pending(struct history *history, struct receipt receipt)
{
    const struct record *record = record_of(history, receipt);
    return record && record->finished_at == UNFINISHED;
}

/* An epoch may last for ever, so the receipts that no longer matter go before the array grows. */
void receipts_add(struct history *history, struct receipts *receipts, struct receipt receipt)
{
    if (receipts->count == receipts->capacity) {
        receipts->count = receipts->write_count = 0;
        for (size_t i = 0; i < receipts->capacity; i++)
            if (is_pending(history, receipts->items[i]))
                receipts->items[receipts->count++] = receipts->items[i];
        receipts->capacity = 2 * receipts->count + 16;
        receipts->items = reallocate(receipts->items, receipts->capacity * sizeof receipt);
    }
    receipts->items[receipts->count++] = receipt;
}

/* Tells whether the piece is still unfinished. */
static bool finish_piece(struct history *history, struct receipt receipt, enum finish finish,
                         uint64_t exposure)
{
    struct record *record = record_at(history, receipt.index);
    if (!is_pending(history, receipt))
        return false;
    if (finish == FINISH_AS_UNDONE) {
        records_forget(history, receipt.index);
    } else if (finish == FINISH_ALL || record->access.reads) {
        record->finished_at = clock_now();
    } else if (finish == FINISH_EXPOSURE) {
        record->finished_at = exposure;
        record->awaits_exposure = true;
    }
    return is_pending(history, receipt);
}

void receipts_finish(struct history *history, struct receipts *receipts, enum finish finish,
                     uint64_t exposure)
{
    size_t left_count = finish == FINISH_READS ? receipts->write_count : 0;
    futex_lock(&history->lock);
    for (size_t i = left_count; i < receipts->count; i++)
        if (finish_piece(history, receipts->items[i], finish, exposure))
            receipts->items[left_count++] = receipts->items[i];
    futex_unlock(&history->lock);
    receipts->count = receipts->write_count = left_count;
}

static size_t first_receipt_from(const struct receipts *receipts, uint64_t serial)
{
    size_t low = 0, high = receipts->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (receipts->items[middle].serial < serial)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void receipts_finish_some(struct history *history, const struct receipts *receipts,
                          struct serials serials, enum finish finish)
{
    futex_lock(&history->lock);
    for (size_t i = first_receipt_from(receipts, serials.first);
         i < receipts->count && receipts->items[i].serial <= serials.last; i++)
        finish_piece(history, receipts->items[i], finish, 0);
    futex_unlock(&history->lock);
}

uint64_t exposure_begin(struct history *history)
{
    futex_lock(&history->lock);
    uint64_t number = ++history->latest_exposure;
    history->exposures[number % EXPOSURES] = (struct exposure){number, UNFINISHED};
    futex_unlock(&history->lock);
    return number;
}

void exposure_end(struct history *history, uint64_t exposure)
{
    futex_lock(&history->lock);
    if (history->exposures[exposure % EXPOSURES].number == exposure)
        history->exposures[exposure % EXPOSURES].ended_at = clock_now();
    futex_unlock(&history->lock);
}
