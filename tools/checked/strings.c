/* The C library's functions on memory and strings. */
#include "tools/checked/strings.h"

#define COPIES(deed, target, source, bytes)                                                        \
    (LOADS(deed, source, bytes), STORES(deed, target, bytes))

/* What a comparison reads of each string. */
static size_t compared_bytes(const char *left, const char *right, size_t limit)
{
    size_t equal = 0;
    while (equal < limit && left[equal] && left[equal] == right[equal])
        equal++;
    return equal < limit ? equal + 1 : limit;
}

#define UNPACK(...) __VA_ARGS__

/* WRAP for a function and for its fortified form, which both evaluate `touches` first. The target
 * needs room for `needed` bytes. */
#define WRAP_FORTIFIED(result, name, parameters, arguments, touches, needed)                       \
    WRAP(result, name, UNPACK parameters)                                                          \
    {                                                                                              \
        touches;                                                                                   \
        return name arguments;                                                                     \
    }                                                                                              \
    WRAP(result, __##name##_chk, UNPACK parameters, size_t room)                                   \
    {                                                                                              \
        check_room(needed, room);                                                                  \
        touches;                                                                                   \
        return name arguments;                                                                     \
    }

WRAP_FORTIFIED(void *, memcpy, (void *target, const void *source, size_t bytes),
               (target, source, bytes), COPIES(memcpy, target, source, bytes), bytes)

WRAP_FORTIFIED(void *, memmove, (void *target, const void *source, size_t bytes),
               (target, source, bytes), COPIES(memmove, target, source, bytes), bytes)

WRAP_FORTIFIED(void *, mempcpy, (void *target, const void *source, size_t bytes),
               (target, source, bytes), COPIES(mempcpy, target, source, bytes), bytes)

WRAP_FORTIFIED(void *, memset, (void *target, int value, size_t bytes), (target, value, bytes),
               STORES(memset, target, bytes), bytes)

WRAP_FORTIFIED(char *, strcpy, (char *target, const char *source), (target, source),
               COPIES(strcpy, target, source, strlen(source) + 1), strlen(source) + 1)

WRAP_FORTIFIED(char *, stpcpy, (char *target, const char *source), (target, source),
               COPIES(stpcpy, target, source, strlen(source) + 1), strlen(source) + 1)

WRAP_FORTIFIED(
    char *, strncpy, (char *target, const char *source, size_t bytes), (target, source, bytes),
    (LOADS(strncpy, source, string_bytes(source, bytes)), STORES(strncpy, target, bytes)), bytes)

WRAP_FORTIFIED(char *, strcat, (char *target, const char *source), (target, source),
               COPIES(strcat, target + strlen(target), source, strlen(source) + 1),
               strlen(target) + strlen(source) + 1)

WRAP_FORTIFIED(char *, strncat, (char *target, const char *source, size_t limit),
               (target, source, limit),
               COPIES(strncat, target + strlen(target), source, string_bytes(source, limit)),
               strlen(target) + strnlen(source, limit) + 1)

/* Clang calls these for its own copies, from version 16 on. */
HOOK(void *, __tsan_memcpy, void *target, const void *source, size_t bytes)
{
    COPIES(memcpy, target, source, bytes);
    return memmove(target, source, bytes);
}

HOOK(void *, __tsan_memmove, void *target, const void *source, size_t bytes)
{
    COPIES(memmove, target, source, bytes);
    return memmove(target, source, bytes);
}

HOOK(void *, __tsan_memset, void *target, int value, size_t bytes)
{
    STORES(memset, target, bytes);
    return memset(target, value, bytes);
}

WRAP(void, bcopy, const void *source, void *target, size_t bytes)
{
    COPIES(bcopy, target, source, bytes);
    memmove(target, source, bytes);
}

WRAP(void, bzero, void *target, size_t bytes)
{
    STORES(bzero, target, bytes);
    memset(target, 0, bytes);
}

WRAP(int, memcmp, const void *left, const void *right, size_t bytes)
{
    LOADS(memcmp, left, bytes);
    LOADS(memcmp, right, bytes);
    return memcmp(left, right, bytes);
}

/* Clang turns a memcmp() that is tested for equality into this. */
WRAP(int, bcmp, const void *left, const void *right, size_t bytes)
{
    LOADS(memcmp, left, bytes);
    LOADS(memcmp, right, bytes);
    return memcmp(left, right, bytes);
}

WRAP(void *, memchr, const char *source, int value, size_t bytes)
{
    char *found = memchr(source, value, bytes);
    LOADS(memchr, source, found ? (size_t)(found - source) + 1 : bytes);
    return found;
}

WRAP(size_t, strlen, const char *string)
{
    size_t length = strlen(string);
    LOADS(strlen, string, length + 1);
    return length;
}

WRAP(int, strcmp, const char *left, const char *right)
{
    size_t bytes = compared_bytes(left, right, SIZE_MAX);
    LOADS(strcmp, left, bytes);
    LOADS(strcmp, right, bytes);
    return strcmp(left, right);
}

WRAP(int, strncmp, const char *left, const char *right, size_t limit)
{
    size_t bytes = compared_bytes(left, right, limit);
    LOADS(strncmp, left, bytes);
    LOADS(strncmp, right, bytes);
    return strncmp(left, right, limit);
}

WRAP(void, qsort, void *items, size_t count, size_t item_bytes,
     int (*compare)(const void *, const void *))
{
    STORES(qsort, items, count > 1 ? count * item_bytes : 0);
    qsort(items, count, item_bytes, compare);
}
