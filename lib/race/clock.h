/* This rank's vector clock: for each rank of the job, the latest time of that rank that is known
 * to lie before the present (Fidge, and Mattern, 1988).
 *
 * A rank may also wait for another by reading its own window, which the library cannot see. So a
 * vector has a second half, for what may lie before the present if the program does that.
 *
 * Clocks start when some rank makes a window. Until then the functions that take no vector do
 * nothing, so other programs pay nothing. */
#pragma once

#include "lib/process/peer.h"

/* Vectors lie in the segment, and their times only grow. Whatever orders two ranks also orders
 * their uses of a vector, so these atomics need no order of their own. */
typedef _Atomic uint64_t vector_time;

static inline size_t vector_length(void)
{
    return 2 * (size_t)runtime.size;
}

static inline size_t vector_bytes(void)
{
    return vector_length() * sizeof(vector_time);
}

/* How many vectors a table has, of which each rank may have one. */
size_t vector_table_length(void);

void clocks_start(void);
bool clocks_are_running(void);

/* The time of what this rank does until its next tick. */
uint64_t clock_now(void);

/* From now on, others can learn of all that this rank has done. */
void clock_tick(void);

enum order { ORDER_NONE, ORDER_POSSIBLE, ORDER_CERTAIN };

/* Whether that time of that rank lies before the present. */
enum order clock_order(int rank, uint64_t time);
bool clock_of_rank_has_reached(int knower, int rank, uint64_t time);

/* Ticks, and raises the vector to this rank's clock. */
void clock_give(vector_time *vector);

/* These raise the clock to the vector, for certain or possibly. */
void clock_learn(const vector_time *vector);
void clock_suspect(const vector_time *vector);

/* For an order whose exact start is unknown: learns all that the peer or every rank has done by
 * now. A peer of another job has no clock here, and may have heard from anybody. */
void clock_learn_from(const struct peer *peer);
void clock_learn_from_all(void);

/* A number for the present state of this clock, or 0 while clocks do not run. An old stamp comes
 * to stand for a later state. */
uint32_t clock_stamp(void);
void clock_learn_stamp(const struct peer *peer, uint32_t stamp);

/* Ranks that make the same call meet under its key: some arrive, and some learn what those gave. */
void clock_arrive(uint64_t key);
void clock_learn_arrivals(uint64_t key, int expected_count);
