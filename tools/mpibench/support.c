#include "support.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <mpi.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <wchar.h>
#include <wctype.h>

enum { EXIT_REFUSED = 2, LONGEST_TEXT = 4096, LAST_CODE_POINT = 0x10FFFF };

int world_rank(void)
{
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

int world_size(void)
{
    int size;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    return size;
}

static void complain(const char *format, va_list arguments)
{
    char message[LONGEST_TEXT];
    vsnprintf(message, sizeof message, format, arguments);
    fflush(stdout);
    fprintf(stderr, "mpibench: %s\n", message);
}

void refuse(const char *format, ...)
{
    bool speaks = world_rank() == 0;
    va_list arguments;
    va_start(arguments, format);
    if (speaks)
        complain(format, arguments);
    va_end(arguments);
    MPI_Finalize();
    /* A launcher that saw another rank fail first might end rank 0 before its message is out. */
    exit(speaks ? EXIT_REFUSED : EXIT_SUCCESS);
}

void abort_job(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    abort();
}

void warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
}

void *need_memory(void *memory)
{
    if (!memory)
        abort_job("out of memory\n  Give a lower --memory, or smaller --sizes.");
    return memory;
}

void *allocate(size_t count, size_t item_bytes)
{
    return need_memory(calloc(count ? count : 1, item_bytes));
}

void *grow(void *array, int count, size_t item_bytes)
{
    bool is_full = (count & (count - 1)) == 0;
    return is_full ? need_memory(realloc(array, (size_t)(2 * count + 1) * item_bytes)) : array;
}

char *format_text(const char *format, ...)
{
    static char **texts;
    static int count;
    char text[LONGEST_TEXT];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    texts = grow(texts, count, sizeof *texts);
    return texts[count++] = need_memory(strdup(text));
}

char *trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]);)
        *--end = '\0';
    return text;
}

char *lower(char *text)
{
    for (char *next = text; *next; next++)
        *next = (char)tolower((unsigned char)*next);
    return text;
}

char *tidy_line(const char *text)
{
    char *line = format_text("%.*s", (int)strcspn(text, "\n"), text), *end = line;
    for (const char *next = line; *next; next++) {
        if (isgraph((unsigned char)*next))
            *end++ = *next;
        else if (end > line && end[-1] != ' ')
            *end++ = ' ';
    }
    *end = '\0';
    return trim(line);
}

const char *join_texts(const char *first, const char *separator, const char *second)
{
    first = first ? first : "";
    second = second ? second : "";
    return format_text("%s%s%s", first, *first && *second ? separator : "", second);
}

bool is_plain_text(const char *text)
{
    mbstate_t state = {0};
    for (size_t left = strlen(text), length; left > 0; text += length, left -= length) {
        wchar_t character;
        length = mbrtowc(&character, text, left, &state);
        if (length > left || iswcntrl((wint_t)character) || character > LAST_CODE_POINT)
            return false;
    }
    return true;
}

bool has_suffix(const char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcasecmp(text + length - suffix_length, suffix) == 0;
}

struct figure figure_of_bytes(int64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB"};
    int unit = 0;
    for (; bytes > 0 && bytes % KIB == 0 && unit + 1 < LENGTH(units); unit++)
        bytes /= KIB;
    struct figure figure;
    snprintf(figure.text, sizeof figure.text, "%" PRId64 " %s", bytes, units[unit]);
    return figure;
}

struct figure figure_of(double value)
{
    int decimals = value > 0 ? (int)fmax(2 - floor(log10(value)), 0) : 0;
    struct figure figure;
    snprintf(figure.text, sizeof figure.text, "%.*f", decimals, value);
    return figure;
}
