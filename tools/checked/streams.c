/* The C library's functions that take a program's buffers in or out. */
#include "tools/checked/strings.h"

#include <stdarg.h>
#include <unistd.h>

WRAP(int, puts, const char *string)
{
    LOADS(puts, string, strlen(string) + 1);
    return puts(string);
}

WRAP(int, fputs, const char *string, FILE *stream)
{
    LOADS(fputs, string, strlen(string) + 1);
    return fputs(string, stream);
}

WRAP(size_t, fwrite, const void *items, size_t item_bytes, size_t count, FILE *stream)
{
    LOADS(fwrite, items, count * item_bytes);
    return fwrite(items, item_bytes, count, stream);
}

WRAP(size_t, fread, void *items, size_t item_bytes, size_t count, FILE *stream)
{
    size_t done = fread(items, item_bytes, count, stream);
    STORES(fread, items, done * item_bytes);
    return done;
}

WRAP(ssize_t, write, int file, const void *source, size_t bytes)
{
    LOADS(write, source, bytes);
    return write(file, source, bytes);
}

WRAP(ssize_t, read, int file, void *target, size_t bytes)
{
    ssize_t done = read(file, target, bytes);
    STORES(read, target, (size_t)max64(done, 0));
    return done;
}

/* Touches the strings of the format's %s conversions, up to the first that it cannot follow. */
static void load_strings(const char *format, va_list original, const char *deed, const void *code)
{
    va_list arguments;
    va_copy(arguments, original);
    while (shared.touched && (format = strchr(format, '%'))) {
        format += 1 + strspn(format + 1, "-+ #'0123456789");
        size_t limit = *format == '.' ? strtoul(format + 1, (char **)&format, 10) : SIZE_MAX;
        size_t modifiers = strspn(format, "hljzt");
        char conversion = format[modifiers];
        if (conversion == 's' && modifiers == 0) {
            const char *string = va_arg(arguments, const char *);
            touch_bytes(TOUCH_LOAD, string, string ? string_bytes(string, limit) : 0, deed, code);
        } else if (conversion && strchr("cdiouxXp", conversion)) { /* NOLINT(*-branch-clone) */
            /* Every integer takes a whole register or stack slot. */
            (void)va_arg(arguments, void *);
        } else if (conversion && strchr("aAeEfFgG", conversion)) {
            (void)va_arg(arguments, double);
        } else if (conversion != '%') {
            break;
        }
        format += modifiers + 1;
    }
    va_end(arguments);
}

static int print(FILE *stream, const char *format, va_list arguments, const void *code)
{
    load_strings(format, arguments, "printf", code);
    return vfprintf(stream, format, arguments);
}

/* `target` has `room` bytes. The text is cut to fit if `may_cut`, and otherwise it must fit. */
static int print_into(char *target, size_t room, bool may_cut, const char *format,
                      va_list arguments, const void *code)
{
    load_strings(format, arguments, "sprintf", code);
    int length = room == SIZE_MAX ? vsprintf(target, format, arguments)
                                  : vsnprintf(target, room, format, arguments);
    size_t bytes = length < 0 ? 0 : (size_t)length + 1;
    check_room(may_cut ? 0 : bytes, room);
    touch_bytes(TOUCH_STORE, target, bytes < room ? bytes : room, "sprintf", code);
    return length;
}

/* WRAP for a function whose last parameters are a format and its arguments. */
#define WRAP_PRINT(result, name, printing, ...)                                                    \
    WRAP(result, name, __VA_ARGS__, ...)                                                           \
    {                                                                                              \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        result length = printing;                                                                  \
        va_end(arguments);                                                                         \
        return length;                                                                             \
    }

WRAP_PRINT(int, printf, print(stdout, format, arguments, CALLER), const char *format)
WRAP_PRINT(int, fprintf, print(stream, format, arguments, CALLER), FILE *stream, const char *format)
WRAP_PRINT(int, sprintf, print_into(target, SIZE_MAX, false, format, arguments, CALLER),
           char *target, const char *format)
WRAP_PRINT(int, snprintf, print_into(target, bytes, true, format, arguments, CALLER), char *target,
           size_t bytes, const char *format)

#define LEVEL __attribute__((unused)) int level

WRAP_PRINT(int, __printf_chk, print(stdout, format, arguments, CALLER), LEVEL, const char *format)
WRAP_PRINT(int, __fprintf_chk, print(stream, format, arguments, CALLER), FILE *stream, LEVEL,
           const char *format)
WRAP_PRINT(int, __sprintf_chk, print_into(target, room, false, format, arguments, CALLER),
           char *target, LEVEL, size_t room, const char *format)
WRAP_PRINT(int, __snprintf_chk,
           (check_room(bytes, room), print_into(target, bytes, true, format, arguments, CALLER)),
           char *target, size_t bytes, LEVEL, size_t room, const char *format)
