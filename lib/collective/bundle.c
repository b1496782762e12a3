#include "lib/collective/bundle.h"

#include "lib/p2p/peer.h"
#include "shm/memcheck.h"

#include <stdlib.h>

static uint64_t key_of(const struct board *board, int rank, uint64_t operation)
{
    return mix64(board->deposit->key + (uint64_t)rank) + operation;
}

static _Atomic int64_t *account_of(int world_rank)
{
    return &depot_of_job()->bundle_bytes[world_rank];
}

struct bundle *bundle_create(const struct board *board, int64_t data_bytes, int reader_count)
{
    int64_t bytes = round_up((int64_t)sizeof(struct bundle) + data_bytes, LINE_PAIR);
    _Atomic int64_t *account = account_of(runtime.rank);
    if (atomic_load_explicit(account, memory_order_relaxed) + bytes > transport.backlog_limit)
        return NULL;
    uint64_t key = key_of(board, board->rank, board->opened + 1);
    struct bundle *bundle = (struct bundle *)deposit_try_create(key, (size_t)bytes, reader_count);
    if (bundle) {
        bundle->sender = runtime.rank;
        atomic_fetch_add_explicit(account, bytes, memory_order_relaxed);
    }
    return bundle;
}

void bundle_publish(const struct board *board, struct bundle *bundle, uint64_t operation)
{
    memcheck_mark_set(bundle, bundle->deposit.bytes);
    notice_publish(&bundle->notice, operation, ALL_PIECES);
    struct shelf *shelf = shelf_open(bundle->deposit.key);
    shelf_put(shelf, &bundle->deposit);
    shelf_close(shelf);
    atomic_store_explicit(&board->seats[board->rank].bundled, operation, memory_order_release);
}

static void release(struct bundle *bundle)
{
    if (!bundle)
        return;
    _Atomic int64_t *account = account_of(bundle->sender);
    int64_t bytes = (int64_t)bundle->deposit.bytes;
    if (deposit_release(&bundle->deposit))
        atomic_fetch_sub_explicit(account, bytes, memory_order_relaxed);
}

const struct notice *bundle_open(struct board *board, int rank, uint64_t operation)
{
    /* Only a rank that is in another collective than ours has left nothing. */
    static const struct notice missing = {.signature = UINT32_MAX};
    if (!board->bundles)
        board->bundles = allocate_zeroed((size_t)board->size, sizeof(struct bundle *));
    struct bundle **held = &board->bundles[rank];
    if (!*held || !notice_is_for(&(*held)->notice, operation)) {
        release(*held);
        uint64_t key = key_of(board, rank, operation);
        struct shelf *shelf = shelf_open(key);
        *held = (struct bundle *)shelf_find(shelf, key);
        shelf_close(shelf);
    }
    return *held ? &(*held)->notice : &missing;
}

void bundles_release(struct board *board)
{
    for (int rank = 0; board->bundles && rank < board->size; rank++)
        release(board->bundles[rank]);
    free(board->bundles);
}
