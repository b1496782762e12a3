/* Writes what printf() cannot: text inside JSON, XML or CSV. */
#pragma once

#include <stdint.h>
#include <stdio.h>

/* A string, or null for NULL, that is also safe inside an HTML script element. A byte that is
 * not part of UTF-8 becomes the replacement character. */
void json_string(FILE *out, const char *text);

/* For an element or a quoted attribute, with the same care. */
void xml_text(FILE *out, const char *text);

/* A quoted cell, which no spreadsheet takes for a formula. */
void csv_text(FILE *out, const char *text);

static inline const char *json_bool(int value)
{
    return value ? "true" : "false";
}

/* What goes before the item of this index. */
static inline const char *json_comma(int64_t index)
{
    return index > 0 ? "," : "";
}
