/* The accesses that hooks/ passes on, and the rarer calls of -fsanitize=thread. */
#include "tools/checked/runtime.h"

static const char *const deeds[] = {
    [TOUCH_LOAD] = "load", [TOUCH_STORE] = "store", [TOUCH_RETURN] = "return"};

void ringmpi_checked_access(const void *address, size_t bytes, enum touch_kind kind,
                            bool is_volatile, const void *code)
{
    shared.touched(
        &(struct touch){(uintptr_t)address, bytes, kind, is_volatile, deeds[kind], code});
}

HOOK(void, __tsan_read_range, const void *address, size_t bytes)
{
    touch_bytes(TOUCH_LOAD, address, bytes, deeds[TOUCH_LOAD], CALLER);
}

HOOK(void, __tsan_write_range, const void *address, size_t bytes)
{
    touch_bytes(TOUCH_STORE, address, bytes, deeds[TOUCH_STORE], CALLER);
}

#define IGNORED(name)                                                                              \
    HOOK(void, __tsan_##name, void)                                                                \
    {                                                                                              \
    }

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
