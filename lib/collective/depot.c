#include "lib/collective/depot.h"

#include "lib/process/runtime.h"
#include "shm/memcheck.h"

struct depot *depot_of_job(void)
{
    /* Pairs with the exchange below, in whichever rank won it. */
    shm_offset offset = atomic_load_explicit(&runtime.job->depot, memory_order_acquire);
    if (!offset) {
        shm_offset fresh = heap_allocate(&runtime.segment, sizeof(struct depot));
        if (atomic_compare_exchange_strong(&runtime.job->depot, &offset, fresh))
            offset = fresh;
        else
            heap_free(&runtime.segment, fresh, sizeof(struct depot));
    }
    return segment_at(&runtime.segment, offset);
}

static struct deposit *deposit_at(shm_offset offset)
{
    return offset ? segment_at(&runtime.segment, offset) : NULL;
}

static struct deposit *label(shm_offset offset, uint64_t key, size_t bytes, int users)
{
    struct deposit *deposit = deposit_at(offset);
    if (deposit)
        *deposit = (struct deposit){key, offset, .bytes = bytes, .finders = users, .users = users};
    return deposit;
}

struct deposit *deposit_create(uint64_t key, size_t bytes, int users)
{
    return label(heap_allocate(&runtime.segment, bytes), key, bytes, users);
}

struct deposit *deposit_try_create(uint64_t key, size_t bytes, int users)
{
    return label(heap_try_allocate(&runtime.segment, bytes), key, bytes, users);
}

bool deposit_release(struct deposit *deposit)
{
    memcheck_mark_set(deposit, deposit->bytes);
    /* Pairs with itself, so that every user is done before the last one frees. */
    if (atomic_fetch_sub_explicit(&deposit->users, 1, memory_order_acq_rel) > 1)
        return false;
    heap_free(&runtime.segment, deposit->self, deposit->bytes);
    return true;
}

struct shelf *shelf_open(uint64_t key)
{
    struct shelf *shelf = &depot_of_job()->shelves[mix64(key) % DEPOT_SHELVES];
    futex_lock(&shelf->lock);
    return shelf;
}

void shelf_close(struct shelf *shelf)
{
    futex_unlock(&shelf->lock);
}

/* Blocks are found in about the order in which they were left, so searches end early. */
void shelf_put(struct shelf *shelf, struct deposit *deposit)
{
    *(shelf->newest ? &deposit_at(shelf->newest)->next : &shelf->oldest) = deposit->self;
    shelf->newest = deposit->self;
}

struct deposit *shelf_find(struct shelf *shelf, uint64_t key)
{
    struct deposit *previous = NULL;
    struct deposit *deposit = deposit_at(shelf->oldest);
    for (; deposit && deposit->key != key; deposit = deposit_at(deposit->next))
        previous = deposit;
    if (!deposit || --deposit->finders > 0)
        return deposit;
    *(previous ? &previous->next : &shelf->oldest) = deposit->next;
    if (!deposit->next)
        shelf->newest = previous ? previous->self : 0;
    return deposit;
}
