#include "lib/inspect/text.h"

#include <stdarg.h>
#include <stdio.h>

void text_add(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(text->next, (size_t)(text->end - text->next), format, arguments);
    va_end(arguments);
    text->next += min64(max64(length, 0), text->end - text->next - 1);
}

void text_add_name(struct text *text, const char *name)
{
    char *start = text->next;
    text_add(text, "%s", name);
    make_printable(start);
}
