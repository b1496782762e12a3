/* Results as JSON: {"format": "mpibench", "version": 1, "results": [{FIELD: VALUE, ...}, ...]}. */
#include "formats.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <uchar.h>

#define FORMAT_NAME "mpibench"

enum { DEEPEST_NESTING = 64, HEX_DIGITS = 4 };

/* Texts hold no control characters; see is_plain_text(). */
static void write_text(FILE *file, const char *text)
{
    fputc('"', file);
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            fputc('\\', file);
        fputc(*text, file);
    }
    fputc('"', file);
}

void json_write(FILE *file, const struct results *results)
{
    fprintf(file, "{\"format\": \"" FORMAT_NAME "\", \"version\": %d, \"results\": [",
            RESULTS_VERSION);
    for (int row = 0; row < results->count; row++) {
        fputs(row ? ",\n  {" : "\n  {", file);
        for (int i = 0; i < FIELD_COUNT; i++) {
            if (field_is_absent(&fields[i], &results->items[row]))
                continue;
            fprintf(file, "%s\"%s\": ", i ? ", " : "", fields[i].name);
            if (fields[i].type == FIELD_TEXT)
                write_text(file, field_text(&fields[i], &results->items[row]));
            else
                fputs(field_number(&fields[i], &results->items[row]).text, file);
        }
        fputc('}', file);
    }
    fputs("\n]}\n", file);
}

static char peek(struct source *source)
{
    for (; isspace((unsigned char)*source->next); source->next++)
        source->line += *source->next == '\n';
    return *source->next;
}

static bool accept(struct source *source, char sign)
{
    bool is_there = peek(source) == sign;
    source->next += is_there;
    return is_there;
}

static void expect(struct source *source, char sign)
{
    if (!accept(source, sign))
        source_check(source, *source->next ? format_text("this is not JSON: expected %c", sign)
                                           : "the file ends too early");
}

/* Reads what follows a backslash, and returns the number of bytes that it stands for. */
static size_t read_escape(struct source *source, char *out, mbstate_t *state)
{
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *letter = *source->next ? strchr(letters, *source->next) : NULL;
    if (letter) {
        source->next++;
        *out = meanings[letter - letters];
        return 1;
    }
    char digits[HEX_DIGITS + 1] = "";
    if (*source->next == 'u' && strspn(source->next + 1, "0123456789abcdefABCDEF") >= HEX_DIGITS)
        memcpy(digits, source->next + 1, HEX_DIGITS);
    char16_t unit = (char16_t)strtol(digits, NULL, 16);
    size_t bytes = unit ? c16rtomb(out, unit, state) : SIZE_MAX;
    source_check(source, bytes == SIZE_MAX ? "a string has a bad escape" : NULL);
    source->next += 1 + HEX_DIGITS;
    return bytes;
}

/* Decodes in place, since no escape is shorter than its meaning. */
static char *read_string(struct source *source)
{
    expect(source, '"');
    char *string = source->next, *end = string;
    mbstate_t state = {0};
    for (char next; (next = *source->next++) != '"';) {
        source_check(source, next && next != '\n' ? NULL : "a string does not end on its line");
        if (next == '\\')
            end += read_escape(source, end, &state);
        else
            *end++ = next;
    }
    *end = '\0';
    return string;
}

/* The text of a string, a number or a word such as `true`. */
static char *read_scalar(struct source *source)
{
    if (peek(source) == '"')
        return read_string(source);
    int length = (int)strspn(source->next, "+-.0123456789Eaeflnrstu");
    source_check(source, length == 0 ? "this is not JSON: expected a string or a number" : NULL);
    source->next += length;
    return format_text("%.*s", length, source->next - length);
}

/* Call before each item of an array or object. Returns false after its end. */
static bool has_item(struct source *source, int index, const char brackets[2])
{
    if (index == 0)
        expect(source, brackets[0]);
    if (accept(source, brackets[1]))
        return false;
    if (index > 0)
        expect(source, ',');
    return true;
}

static char *read_key(struct source *source)
{
    char *key = read_string(source);
    expect(source, ':');
    return key;
}

static void skip_value(struct source *source, int depth)
{
    source_check(source, depth > DEEPEST_NESTING ? "the nesting is too deep" : NULL);
    bool is_object = peek(source) == '{';
    if (!is_object && peek(source) != '[') {
        read_scalar(source);
        return;
    }
    for (int i = 0; has_item(source, i, is_object ? "{}" : "[]"); i++) {
        if (is_object)
            read_key(source);
        skip_value(source, depth + 1);
    }
}

static struct result read_result(struct source *source)
{
    struct result result = RESULT_UNREAD;
    for (int i = 0; has_item(source, i, "{}"); i++) {
        const struct field *field = find_field(read_key(source));
        bool is_null = peek(source) == 'n';
        if (field && !is_null)
            source_check(source, field_read(field, &result, read_scalar(source)));
        else
            skip_value(source, 0);
    }
    source_check(source, result_check(&result));
    return result;
}

void json_read(struct source *source, struct results *results)
{
    bool has_format = false, has_version = false;
    for (int i = 0; has_item(source, i, "{}"); i++) {
        const char *key = read_key(source);
        if (strcmp(key, "format") == 0) {
            has_format = strcmp(read_scalar(source), FORMAT_NAME) == 0;
        } else if (strcmp(key, "version") == 0) {
            source_check(source, version_check(read_scalar(source)));
            has_version = true;
        } else if (strcmp(key, "results") == 0) {
            for (int row = 0; has_item(source, row, "[]"); row++)
                results_add(results, (struct result[]){read_result(source)});
        } else {
            skip_value(source, 0);
        }
    }
    source_check(source, peek(source) ? "there is more text after the end of the JSON" : NULL);
    if (!has_format || !has_version)
        refuse("%s lacks \"format\": \"" FORMAT_NAME "\" or a \"version\"\n"
               "  Make a result file with `mpibench --json FILE`.",
               source->path);
}
