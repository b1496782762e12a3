#include "lib/race/clock.h"

#include "lib/inspect/own.h"
#include "shm/heap.h"

enum { MEETINGS = 1024 };

/* A later meeting takes the place of an earlier one. */
struct meeting {
    struct futex_lock lock;
    int32_t arrival_count;
    uint64_t key;
    vector_time vector[];
};

/* One block holds the meetings, and then for each rank its clock and its stamps. */
static char *clocks;
static vector_time *own;

static bool is_time_used, has_changed_since_stamp;
static uint32_t latest_stamp;

/* A power of two, with which the tables of all ranks together take at most 16 MiB. */
size_t vector_table_length(void)
{
    int64_t length = MIB / ((int64_t)runtime.size * runtime.size);
    return (size_t)1 << floor_log2((uint64_t)min64(max64(length, 1), 1024));
}

static size_t meeting_bytes(void)
{
    return sizeof(struct meeting) + vector_bytes();
}

static size_t rank_bytes(void)
{
    return (size_t)round_up((int64_t)((1 + vector_table_length()) * vector_bytes()), LINE_PAIR);
}

static vector_time *clock_of(int rank)
{
    return (vector_time *)(clocks + MEETINGS * meeting_bytes() + (size_t)rank * rank_bytes());
}

static vector_time *stamp_of(int rank, uint32_t stamp)
{
    return clock_of(rank) + (1 + stamp % vector_table_length()) * vector_length();
}

static struct meeting *meeting_for(uint64_t key)
{
    return (struct meeting *)(clocks + key % MEETINGS * meeting_bytes());
}

bool clocks_are_running(void)
{
    if (!clocks && job_diagnosis()->clocks) {
        clocks = segment_at(&runtime.segment, job_diagnosis()->clocks);
        own = clock_of(runtime.rank);
    }
    return clocks != NULL;
}

void clocks_start(void)
{
    if (clocks_are_running())
        return;
    size_t bytes = MEETINGS * meeting_bytes() + (size_t)runtime.size * rank_bytes();
    heap_allocate_once(&runtime.segment, &job_diagnosis()->clocks, bytes);
    clocks_are_running();
}

static uint64_t time_at(const vector_time *time)
{
    return atomic_load_explicit(time, memory_order_relaxed);
}

static void raise_own(size_t index, uint64_t time)
{
    if (time <= time_at(&own[index]))
        return;
    atomic_store_explicit(&own[index], time, memory_order_relaxed);
    has_changed_since_stamp = true;
}

uint64_t clock_now(void)
{
    is_time_used = true;
    return time_at(&own[runtime.rank]) + 1;
}

void clock_tick(void)
{
    if (!is_time_used)
        return;
    uint64_t now = clock_now();
    raise_own((size_t)runtime.rank, now);
    raise_own((size_t)runtime.size + (size_t)runtime.rank, now);
    is_time_used = false;
}

enum order clock_order(int rank, uint64_t time)
{
    if (rank == runtime.rank || time <= time_at(&own[rank]))
        return ORDER_CERTAIN;
    return time <= time_at(&own[runtime.size + rank]) ? ORDER_POSSIBLE : ORDER_NONE;
}

bool clock_of_rank_has_reached(int knower, int rank, uint64_t time)
{
    return time <= time_at(&clock_of(knower)[rank]);
}

void clock_give(vector_time *vector)
{
    clock_tick();
    for (size_t i = 0; i < vector_length(); i++) {
        uint64_t time = time_at(&own[i]);
        uint64_t old = time_at(&vector[i]);
        while (old < time && !atomic_compare_exchange_weak(&vector[i], &old, time))
            continue;
    }
}

void clock_suspect(const vector_time *vector)
{
    for (size_t i = (size_t)runtime.size; i < vector_length(); i++)
        raise_own(i, time_at(&vector[i]));
}

void clock_learn(const vector_time *vector)
{
    for (size_t i = 0; i < vector_length(); i++)
        raise_own(i, time_at(&vector[i]));
}

void clock_learn_from_all(void)
{
    for (int rank = 0; clocks_are_running() && rank < runtime.size; rank++) {
        uint64_t time = time_at(&clock_of(rank)[rank]);
        raise_own((size_t)rank, time);
        raise_own((size_t)runtime.size + (size_t)rank, time);
    }
}

void clock_learn_from(const struct peer *peer)
{
    if (peer_is_foreign(peer))
        clock_learn_from_all();
    else if (clocks_are_running())
        clock_learn(clock_of(peer->rank));
}

uint32_t clock_stamp(void)
{
    clock_tick();
    if (has_changed_since_stamp) {
        latest_stamp = latest_stamp == UINT32_MAX ? 1 : latest_stamp + 1;
        clock_give(stamp_of(runtime.rank, latest_stamp));
        has_changed_since_stamp = false;
    }
    return latest_stamp;
}

void clock_learn_stamp(const struct peer *peer, uint32_t stamp)
{
    if (peer_is_foreign(peer))
        clock_learn_from_all();
    else if (stamp && clocks_are_running())
        clock_learn(stamp_of(peer->rank, stamp));
}

void clock_arrive(uint64_t key)
{
    if (!clocks_are_running())
        return;
    struct meeting *meeting = meeting_for(key);
    futex_lock(&meeting->lock);
    if (meeting->key != key) {
        meeting->key = key;
        meeting->arrival_count = 0;
        memset((void *)meeting->vector, 0, vector_bytes());
    }
    meeting->arrival_count++;
    clock_give(meeting->vector);
    futex_unlock(&meeting->lock);
}

void clock_learn_arrivals(uint64_t key, int expected_count)
{
    if (!clocks_are_running())
        return;
    struct meeting *meeting = meeting_for(key);
    futex_lock(&meeting->lock);
    if (meeting->key == key && meeting->arrival_count >= expected_count)
        clock_learn(meeting->vector);
    else
        clock_learn_from_all();
    futex_unlock(&meeting->lock);
}
