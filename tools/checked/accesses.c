/* The calls that -fsanitize=thread puts before each load and store. */
#include "tools/checked/runtime.h"

static const char *const deeds[] = {
    [TOUCH_LOAD] = "load", [TOUCH_STORE] = "store", [TOUCH_RETURN] = "return"};

static __attribute__((noinline)) void
pass_on(const void *address, size_t bytes, enum touch_kind kind, bool is_volatile, const void *code)
{
    shared.touched(
        &(struct touch){(uintptr_t)address, bytes, kind, is_volatile, deeds[kind], code});
}

/* An aligned access lies in one page. Each hook is one short piece of a cache line. */
#define ALIGNED(name, kind, is_volatile, bytes)                                                    \
    __attribute__((aligned(32))) HOOK(void, __tsan_##name##bytes, const void *address)             \
    {                                                                                              \
        if (unlikely(page_is_watched(kind, (uintptr_t)address)))                                   \
            pass_on(address, bytes, kind, is_volatile, CALLER);                                    \
    }

#define UNALIGNED(name, kind, is_volatile, bytes)                                                  \
    HOOK(void, __tsan_unaligned_##name##bytes, const void *address)                                \
    {                                                                                              \
        uintptr_t first = (uintptr_t)address;                                                      \
        if (unlikely(page_is_watched(kind, first) || page_is_watched(kind, first + (bytes)-1)))    \
            pass_on(address, bytes, kind, is_volatile, CALLER);                                    \
    }

#define ACCESSES(...) ALIGNED(__VA_ARGS__) UNALIGNED(__VA_ARGS__)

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

HOOK(void, __tsan_read_range, const void *address, size_t bytes)
{
    touch_bytes(TOUCH_LOAD, address, bytes, deeds[TOUCH_LOAD], CALLER);
}

HOOK(void, __tsan_write_range, const void *address, size_t bytes)
{
    touch_bytes(TOUCH_STORE, address, bytes, deeds[TOUCH_STORE], CALLER);
}

HOOK(void, __tsan_func_exit, void)
{
    const void *stack_pointer = __builtin_dwarf_cfa();
    if (unlikely(page_is_watched(TOUCH_RETURN, (uintptr_t)stack_pointer)))
        pass_on(stack_pointer, 1, TOUCH_RETURN, false, CALLER);
}

/* Under its own name, it would make LLVM's OpenMP library believe in a real ThreadSanitizer. */
WRAP(void, __tsan_init, void)
{
}

#define IGNORED(name)                                                                              \
    HOOK(void, __tsan_##name, void)                                                                \
    {                                                                                              \
    }

IGNORED(func_entry)
IGNORED(vptr_read)
IGNORED(vptr_update)
IGNORED(ignore_thread_begin)
IGNORED(ignore_thread_end)

/* Headers that see Clang's instrumentation describe their own synchronization with these. */
IGNORED(acquire)
IGNORED(release)
IGNORED(mutex_create)
IGNORED(mutex_destroy)
IGNORED(mutex_pre_lock)
IGNORED(mutex_post_lock)
IGNORED(mutex_pre_unlock)
IGNORED(mutex_post_unlock)
IGNORED(mutex_pre_signal)
IGNORED(mutex_post_signal)
IGNORED(mutex_pre_divert)
IGNORED(mutex_post_divert)
