/* The library that `mpicc --check` links into a program. It takes ThreadSanitizer's place, and
 * passes on to the MPI library what that asks for. Without `mpiexec --check` that is nothing. */
#pragma once

#include "shm/checked.h"

#define EXPORT __attribute__((visibility("default")))

/* Both declares and starts to define a function that only compilers and linkers name. */
#define HOOK(result, name, ...)                                                                    \
    EXPORT result name(__VA_ARGS__);                                                               \
    result name(__VA_ARGS__)

/* Stands in for a function of another library, in the code that the wrapper links. rules.mk reads
 * the names from the symbol table, and has the wrapper pass each to the linker's --wrap. */
#define WRAP(result, name, ...) HOOK(result, __wrap_##name, __VA_ARGS__)

#define CALLER __builtin_return_address(0)

/* ringmpi_checked_runtime, under a name that needs no lookup. */
extern HIDDEN struct checked_runtime shared;

static inline bool page_is_watched(enum touch_kind kind, uintptr_t address)
{
    return atomic_load_explicit(&shared.watched_pages[kind][watched_page_index(address)],
                                memory_order_relaxed);
}

/* For a load, store or return on a watched page. */
EXPORT void ringmpi_checked_access(const void *address, size_t bytes, enum touch_kind kind,
                                   bool is_volatile, const void *code);

/* Tells the library, if it watches any page of these bytes. */
void touch_pass_on(const struct touch *touch);

static inline void touch_bytes(enum touch_kind kind, const volatile void *address, size_t bytes,
                               const char *deed, const void *code)
{
    touch_pass_on(&(struct touch){(uintptr_t)address, bytes, kind, false, deed, code});
}

/* For the body of a WRAP. */
#define LOADS(deed, address, bytes) touch_bytes(TOUCH_LOAD, address, bytes, #deed, CALLER)
#define STORES(deed, address, bytes) touch_bytes(TOUCH_STORE, address, bytes, #deed, CALLER)
