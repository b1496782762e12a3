#include "tools/writing/quoting.h"

#include <stdbool.h>
#include <string.h>

/* The length of the character of several bytes that starts here, or 0 if it is malformed. */
static int utf8_length(const unsigned char *bytes)
{
    static const uint32_t smallest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return 0;
    int length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    uint32_t code = bytes[0] & (0x7f >> length);
    for (int i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    bool is_surrogate = code >= 0xd800 && code < 0xe000;
    return code >= smallest[length] && code <= 0x10ffff && !is_surrogate ? length : 0;
}

/* Returns how many bytes it took. */
static int write_character(FILE *out, const unsigned char *bytes)
{
    int length = bytes[0] < 0x80 ? 1 : utf8_length(bytes);
    if (bytes[0] < ' ' || strchr("\"\\<>&", bytes[0]))
        fprintf(out, "\\u%04x", bytes[0]);
    else if (length > 0)
        fwrite(bytes, 1, (size_t)length, out);
    else
        fputs("\\ufffd", out);
    return length > 0 ? length : 1;
}

void json_string(FILE *out, const char *text)
{
    if (!text) {
        fputs("null", out);
        return;
    }
    fputc('"', out);
    while (*text)
        text += write_character(out, (const unsigned char *)text);
    fputc('"', out);
}

void xml_text(FILE *out, const char *text)
{
    for (const unsigned char *bytes = (const unsigned char *)text; *bytes;) {
        int length = bytes[0] < 0x80 ? 1 : utf8_length(bytes);
        /* XML has no way to write these, nor U+FFFE and U+FFFF. */
        bool is_forbidden =
            (bytes[0] < ' ' && bytes[0] != '\n') ||
            (length == 3 && bytes[0] == 0xef && bytes[1] == 0xbf && bytes[2] >= 0xbe);
        if (length == 0 || is_forbidden)
            fputs("&#xfffd;", out);
        else if (strchr("\"<>&", bytes[0]))
            fprintf(out, "&#%d;", bytes[0]);
        else
            fwrite(bytes, 1, (size_t)length, out);
        bytes += length > 0 ? length : 1;
    }
}

void csv_text(FILE *out, const char *text)
{
    fputs(*text && strchr("=+-@'", *text) ? "\"'" : "\"", out);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', out);
        fputc(*text, out);
    }
    fputc('"', out);
}
