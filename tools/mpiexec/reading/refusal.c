#include "tools/mpiexec/reading/refusal.h"

#include "shm/os/self.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static char text[2048];
static int status;

void refusal_set(int exit_status, const char *format, ...)
{
    char new_text[sizeof text] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(new_text, sizeof new_text, format, arguments);
    va_end(arguments);
    memcpy(text, new_text, sizeof text);
    status = exit_status;
}

const char *refusal_text(void)
{
    return text;
}

int refusal_status(void)
{
    return status;
}

int refusal_report(void)
{
    /* The text may quote a file that is not text. */
    for (char *letter = text; *letter; letter++)
        if (iscntrl((unsigned char)*letter) && *letter != '\n')
            *letter = '?';
    fprintf(stderr, "%s: %s\n", program_name(), text);
    return status;
}
