#include "shm/os/kernel_file.h"

#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static size_t read_text(char *text, size_t capacity, const char *path_format, va_list arguments)
{
    char path[PATH_MAX];
    vsnprintf(path, sizeof path, path_format, arguments);
    FILE *file = fopen(path, "re");
    size_t length = file ? fread(text, 1, capacity - 1, file) : 0;
    text[length] = '\0';
    if (file)
        fclose(file);
    return length;
}

size_t kernel_text(char *text, size_t capacity, const char *path_format, ...)
{
    va_list arguments;
    va_start(arguments, path_format);
    size_t length = read_text(text, capacity, path_format, arguments);
    va_end(arguments);
    return length;
}

int64_t kernel_number(const char *label, const char *path_format, ...)
{
    char text[4 * KIB];
    va_list arguments;
    va_start(arguments, path_format);
    read_text(text, sizeof text, path_format, arguments);
    va_end(arguments);
    const char *found = strstr(text, label);
    while (found && found > text && found[-1] != '\n')
        found = strstr(found + 1, label);
    return found ? strtoll(found + strlen(label), NULL, 10) : 0;
}
