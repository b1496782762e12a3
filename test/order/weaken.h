/* Comes before every file of this test, the product's included. It lets a run weaken all the
 * atomic operations of one function to relaxed order, and shows the fences to the test. */
#pragma once

#include <stdatomic.h>

memory_order order_in(const char *function, memory_order order);
void watch_fence(memory_order order);

#define memory_order_acquire order_in(__func__, memory_order_acquire)
#define memory_order_release order_in(__func__, memory_order_release)
#define memory_order_acq_rel order_in(__func__, memory_order_acq_rel)
#define memory_order_seq_cst order_in(__func__, memory_order_seq_cst)

#undef atomic_thread_fence
#undef atomic_load
#undef atomic_store
#undef atomic_exchange
#undef atomic_fetch_add

#define atomic_thread_fence(order) watch_fence(order)
#define atomic_load(object) atomic_load_explicit(object, memory_order_seq_cst)
#define atomic_store(object, value) atomic_store_explicit(object, value, memory_order_seq_cst)
#define atomic_exchange(object, value) atomic_exchange_explicit(object, value, memory_order_seq_cst)
#define atomic_fetch_add(object, value)                                                            \
    atomic_fetch_add_explicit(object, value, memory_order_seq_cst)
