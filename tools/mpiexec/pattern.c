#include "tools/mpiexec/pattern.h"

#include "shm/base.h"
#include "tools/mpiexec/this_machine.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void expand_field(FILE *out, char field, int world, int rank)
{
    if (field == 'r')
        fprintf(out, "%d", rank);
    else if (field == 'w' || field == 'g')
        fprintf(out, "%d", world + (field == 'w'));
    else if (field == 'h')
        fputs(this_machine_name(), out);
    else
        fputc('%', out);
}

char *pattern_expand(const char *pattern, int world, int rank)
{
    char *text = NULL;
    size_t bytes;
    FILE *out = string_open(&text, &bytes);
    for (; *pattern; pattern++) {
        if (*pattern == '%' && pattern[1] && strchr("rwgh%", pattern[1]))
            expand_field(out, *++pattern, world, rank);
        else
            fputc(*pattern, out);
    }
    string_close(out, &text);
    return text;
}

char *pattern_after(const char *text, const char *pattern)
{
    char *joined = allocate(2 * strlen(text) + strlen(pattern) + 1);
    char *out = joined;
    for (; *text; text++) {
        if (*text == '%')
            *out++ = '%';
        *out++ = *text;
    }
    memcpy(out, pattern, strlen(pattern) + 1);
    return joined;
}

bool pattern_depends_on_rank(const char *pattern)
{
    char *first = pattern_expand(pattern, 0, 0);
    char *second = pattern_expand(pattern, 0, 1);
    bool differs = strcmp(first, second) != 0;
    free(first);
    free(second);
    return differs;
}
