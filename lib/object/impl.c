#include "lib/object/impl.h"

#include <stdarg.h>
#include <stdio.h>

static char failure[1024];

void describe_failure(const char *format, ...)
{
    /* The arguments may include failure_text(). */
    char text[sizeof failure];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    snprintf(failure, sizeof failure, "%s", text);
}

const char *failure_text(void)
{
    return failure;
}

void failure_forget(void)
{
    failure[0] = '\0';
}
