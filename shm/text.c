#include "shm/text.h"

#include <stdarg.h>
#include <stdio.h>

enum { DELETE = 0x7f };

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
    for (char *each = start; each < text->next; each++)
        if ((unsigned char)*each < ' ' || *each == DELETE)
            *each = '?';
}
