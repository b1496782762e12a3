/* The calls that -fsanitize=thread puts before each load and store, and around each function.
 *
 * They are linked into each executable and library, since a call through the PLT would cost more
 * than they do. So programs hold this code, and what it uses of the runtime must never change. */
#include "tools/checked/runtime.h"

/* Hidden, or LLVM's OpenMP library would believe in a real ThreadSanitizer. The usual way through
 * a hook is one short piece of a cache line. */
#define LOCAL_HOOK(name, ...)                                                                      \
    HIDDEN void __tsan_##name(__VA_ARGS__);                                                        \
    __attribute__((aligned(64))) void __tsan_##name(__VA_ARGS__)

#define COUNT_OF(table, index)                                                                     \
    atomic_load_explicit(&ringmpi_checked_runtime.table[kind][index], memory_order_relaxed)

static inline bool is_watched(enum touch_kind kind, const char *address)
{
    size_t page = watched_page_index((uintptr_t)address);
    return unlikely(COUNT_OF(watched_pages, page)) &&
           (COUNT_OF(filled_pages, page) ||
            COUNT_OF(watched_lines, watched_line_index((uintptr_t)address)));
}

/* An access that the compiler calls aligned lies in one line, if it has at most 8 bytes. */
#define ACCESSES(name, kind, is_volatile, bytes)                                                   \
    LOCAL_HOOK(name##bytes, const char *address)                                                   \
    {                                                                                              \
        if (unlikely(is_watched(kind, address) || ((bytes) > 8 && is_watched(kind, address + 8)))) \
            ringmpi_checked_access(address, bytes, kind, is_volatile, CALLER);                     \
    }                                                                                              \
    LOCAL_HOOK(unaligned_##name##bytes, const char *address)                                       \
    {                                                                                              \
        if (unlikely(is_watched(kind, address) || is_watched(kind, address + (bytes)-1)))          \
            ringmpi_checked_access(address, bytes, kind, is_volatile, CALLER);                     \
    }

#define ACCESSES_OF(bytes)                                                                         \
    ACCESSES(read, TOUCH_LOAD, false, bytes)                                                       \
    ACCESSES(write, TOUCH_STORE, false, bytes)                                                     \
    ACCESSES(volatile_read, TOUCH_LOAD, true, bytes)                                               \
    ACCESSES(volatile_write, TOUCH_STORE, true, bytes)

ACCESSES_OF(1)
ACCESSES_OF(2)
ACCESSES_OF(4)
ACCESSES_OF(8)
ACCESSES_OF(16)

LOCAL_HOOK(func_exit, void)
{
    const char *stack_pointer = __builtin_dwarf_cfa();
    if (unlikely(is_watched(TOUCH_RETURN, stack_pointer)))
        ringmpi_checked_access(stack_pointer, 1, TOUCH_RETURN, false, CALLER);
}

LOCAL_HOOK(func_entry, void)
{
}

LOCAL_HOOK(init, void)
{
}
