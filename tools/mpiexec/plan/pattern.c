#include "tools/mpiexec/plan/pattern.h"

#include "shm/base/base.h"
#include "tools/mpiexec/placement/this_machine.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

static void write_date(FILE *out)
{
    char text[64];
    struct tm now;
    strftime(text, sizeof text, "%a %b %e %T %Y", localtime_r(&(time_t){time(NULL)}, &now));
    fputs(text, out);
}

static int64_t started_at;

__attribute__((constructor)) static void note_start(void)
{
    started_at = clock_nanoseconds();
}

static void expand_field(FILE *out, char field, int world, int rank)
{
    if (field == 'r')
        fprintf(out, "%d", rank);
    else if (field == 'w' || field == 'g')
        fprintf(out, "%d", world + (field == 'w'));
    else if (field == 'h')
        fputs(this_machine_name(), out);
    else if (field == 'p')
        fputc('0', out);
    else if (field == 't')
        fprintf(out, "%d", (int)((clock_nanoseconds() - started_at) / 1000000000));
    else if (field == 'T')
        write_date(out);
    else
        fputc('%', out);
}

char *pattern_expand(const char *pattern, int world, int rank)
{
    char *text = NULL;
    size_t bytes;
    FILE *out = string_open(&text, &bytes);
    for (; *pattern; pattern++) {
        if (*pattern == '%' && pattern[1] && strchr("rwghptT%", pattern[1]))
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
    for (const char *at = pattern; (at = strchr(at, '%')) && at[1]; at += 2)
        if (at[1] == 'r')
            return true;
    return false;
}
