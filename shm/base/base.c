#include "shm/base/base.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

void sleep_microseconds(int64_t microseconds)
{
    nanosleep(&(struct timespec){microseconds / 1000000, microseconds % 1000000 * 1000}, NULL);
}

void die(const char *format, ...)
{
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    fflush(NULL);
    fprintf(stderr, "ringmpi: %s\n", message);
    _exit(EXIT_FAILURE);
}

static void *require_memory(void *memory)
{
    if (!memory)
        die("out of memory");
    return memory;
}

void *allocate(size_t bytes)
{
    return require_memory(malloc(bytes ? bytes : 1));
}

void *allocate_zeroed(size_t count, size_t item_bytes)
{
    return require_memory(calloc(count ? count : 1, item_bytes ? item_bytes : 1));
}

void *reallocate(void *memory, size_t bytes)
{
    return require_memory(realloc(memory, bytes ? bytes : 1));
}

char *copy_string(const char *text)
{
    return require_memory(strdup(text));
}

char *format_string(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t bytes = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = require_memory(bytes ? malloc(bytes) : NULL);
    va_start(arguments, format);
    vsnprintf(text, bytes, format, arguments);
    va_end(arguments);
    return text;
}

char *make_printable(char *text)
{
    for (char *each = text; *each; each++)
        if ((unsigned char)*each < ' ' || *each == '\x7f')
            *each = '?';
    return text;
}

FILE *string_open(char **string, size_t *length)
{
    return require_memory(open_memstream(string, length));
}

/* glibc reports success even if it could not allocate the string. */
void string_close(FILE *stream, char *const *string)
{
    require_memory(fclose(stream) == 0 ? *string : NULL);
}
