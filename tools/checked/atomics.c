/* The calls that -fsanitize=thread puts in place of atomic operations.
 *
 * Each is done in the strongest order, so the last arguments, which name an order, are not read. */
#include "tools/checked/runtime.h"

typedef uint8_t word8;
typedef uint16_t word16;
typedef uint32_t word32;
typedef uint64_t word64;
typedef unsigned __int128 word128;

static inline void touch_atomically(enum touch_kind kind, const volatile void *address,
                                    size_t bytes, const void *code)
{
    if (unlikely(page_is_watched(kind, (uintptr_t)address)))
        shared.touched(&(struct touch){(uintptr_t)address, bytes, kind, true,
                                       kind == TOUCH_LOAD ? "atomic load" : "atomic store", code});
}

/* The compilers' __atomic functions would need libatomic for 128 bits, and this one does not. */
#define SWAP_IF __sync_val_compare_and_swap

#define UPDATE(bits, name, result)                                                                 \
    HOOK(word##bits, __tsan_atomic##bits##_##name, volatile word##bits *address,                   \
         word##bits operand)                                                                       \
    {                                                                                              \
        touch_atomically(TOUCH_STORE, address, sizeof operand, CALLER);                            \
        word##bits old = load##bits(address);                                                      \
        for (word##bits seen; (seen = SWAP_IF(address, old, (word##bits)(result))) != old;)        \
            old = seen;                                                                            \
        return old;                                                                                \
    }

#define COMPARE_EXCHANGE(bits, strength)                                                           \
    HOOK(int, __tsan_atomic##bits##_compare_exchange_##strength, volatile word##bits *address,     \
         word##bits *expected, word##bits desired)                                                 \
    {                                                                                              \
        touch_atomically(TOUCH_STORE, address, sizeof desired, CALLER);                            \
        word##bits seen = SWAP_IF(address, *expected, desired);                                    \
        if (seen == *expected)                                                                     \
            return true;                                                                           \
        *expected = seen;                                                                          \
        return false;                                                                              \
    }

#define ATOMICS_OF(bits, loading)                                                                  \
    static word##bits load##bits(volatile word##bits *address)                                     \
    {                                                                                              \
        return loading;                                                                            \
    }                                                                                              \
    HOOK(word##bits, __tsan_atomic##bits##_load, volatile word##bits *address)                     \
    {                                                                                              \
        touch_atomically(TOUCH_LOAD, address, sizeof *address, CALLER);                            \
        return load##bits(address);                                                                \
    }                                                                                              \
    HOOK(word##bits, __tsan_atomic##bits##_compare_exchange_val, volatile word##bits *address,     \
         word##bits expected, word##bits desired)                                                  \
    {                                                                                              \
        touch_atomically(TOUCH_STORE, address, sizeof desired, CALLER);                            \
        return SWAP_IF(address, expected, desired);                                                \
    }                                                                                              \
    COMPARE_EXCHANGE(bits, strong)                                                                 \
    COMPARE_EXCHANGE(bits, weak)                                                                   \
    UPDATE(bits, store, operand)                                                                   \
    UPDATE(bits, exchange, operand)                                                                \
    UPDATE(bits, fetch_add, old + operand)                                                         \
    UPDATE(bits, fetch_sub, old - operand)                                                         \
    UPDATE(bits, fetch_and, (old & operand))                                                       \
    UPDATE(bits, fetch_or, old | operand)                                                          \
    UPDATE(bits, fetch_xor, old ^ operand)                                                         \
    UPDATE(bits, fetch_nand, ~(old & operand))

ATOMICS_OF(8, __atomic_load_n(address, __ATOMIC_SEQ_CST))
ATOMICS_OF(16, __atomic_load_n(address, __ATOMIC_SEQ_CST))
ATOMICS_OF(32, __atomic_load_n(address, __ATOMIC_SEQ_CST))
ATOMICS_OF(64, __atomic_load_n(address, __ATOMIC_SEQ_CST))
ATOMICS_OF(128, SWAP_IF(address, 0, 0))

HOOK(void, __tsan_atomic_thread_fence, void)
{
    atomic_thread_fence(memory_order_seq_cst);
}

HOOK(void, __tsan_atomic_signal_fence, void)
{
}
