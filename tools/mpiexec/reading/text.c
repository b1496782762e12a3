#include "tools/mpiexec/reading/text.h"

#include "tools/mpiexec/reading/refusal.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LARGEST_FILE = 4 * MIB };

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

struct scanner {
    const char *at, *end;
    int line_number;
    char *word; /* has room for the whole text */
};

bool text_to_number(const char *text, int minimum, int maximum, int *number)
{
    char *end;
    long long value = strtoll(text, &end, 10);
    if (end == text || *end || value < minimum || value > maximum)
        return false;
    *number = (int)value;
    return true;
}

const void *text_choose(const char *typed, const void *table, size_t count, size_t entry_bytes)
{
    const void *found = NULL;
    int matches = 0;
    for (size_t i = 0; i < count; i++) {
        const char *const *name = (const void *)((const char *)table + i * entry_bytes);
        if (strcasecmp(typed, *name) == 0)
            return name;
        if (strncasecmp(typed, *name, strlen(typed)) == 0 && matches++ == 0)
            found = name;
    }
    return matches == 1 ? found : NULL;
}

static bool skip(struct scanner *scanner, const char *expected)
{
    size_t length = strlen(expected);
    if ((size_t)(scanner->end - scanner->at) < length || memcmp(scanner->at, expected, length) != 0)
        return false;
    scanner->at += length;
    return true;
}

static bool at_line_end(const struct scanner *scanner)
{
    return scanner->at == scanner->end || *scanner->at == '\n' || *scanner->at == '\r';
}

static bool skip_line_end(struct scanner *scanner)
{
    bool skipped = skip(scanner, "\r\n") || skip(scanner, "\n") || skip(scanner, "\r");
    scanner->line_number += skipped;
    return skipped;
}

static bool skip_blank(struct scanner *scanner)
{
    return skip(scanner, " ") || skip(scanner, "\t") || skip(scanner, NO_BREAK_SPACE) ||
           skip(scanner, BYTE_ORDER_MARK);
}

static bool skip_continuation(struct scanner *scanner)
{
    struct scanner ahead = *scanner;
    if (!skip(&ahead, "\\"))
        return false;
    while (skip_blank(&ahead))
        continue;
    if (!skip_line_end(&ahead))
        return false;
    *scanner = ahead;
    return true;
}

static bool skip_separator(struct scanner *scanner)
{
    return skip_blank(scanner) || skip_continuation(scanner);
}

static bool is_escape(const struct scanner *scanner, char letter, char quote)
{
    if (letter != '\\' || quote == '\'' || at_line_end(scanner))
        return false;
    return !quote || *scanner->at == '"' || *scanner->at == '\\';
}

static bool scan_word(struct scanner *scanner, struct words *line)
{
    char *out = scanner->word;
    char quote = '\0';
    while (!at_line_end(scanner) && (quote || !skip_separator(scanner))) {
        char letter = *scanner->at++;
        if (letter == quote)
            quote = '\0';
        else if (!quote && (letter == '"' || letter == '\''))
            quote = letter;
        else if (is_escape(scanner, letter, quote))
            *out++ = *scanner->at++;
        else
            *out++ = letter;
    }
    *out = '\0';
    words_add(line, scanner->word);
    return !quote || refuse("a %c quote is not closed", quote);
}

static bool scan_line(struct scanner *scanner, struct words *line)
{
    while (!at_line_end(scanner)) {
        if (skip(scanner, "#")) {
            while (!at_line_end(scanner))
                scanner->at++;
        } else if (!skip_separator(scanner) && !scan_word(scanner, line)) {
            return false;
        }
    }
    return true;
}

bool text_read_lines(const char *name, const char *text, size_t bytes, line_reader *read,
                     void *context)
{
    if (memchr(text, '\0', bytes))
        return refuse("%s is UTF-16 or is not text. Save it as plain text in UTF-8.", name);
    struct scanner scanner = {text, text + bytes, 1, allocate(bytes + 1)};
    bool accepted;
    do {
        struct words line = {0};
        accepted = scan_line(&scanner, &line) && (line.count == 0 || read(&line, context));
        words_free(&line);
    } while (accepted && skip_line_end(&scanner));
    free(scanner.word);
    return accepted || refuse("%s:%d: %s", name, scanner.line_number, refusal_text());
}

bool text_read_file(const char *path, line_reader *read, void *context)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return refuse("cannot read %s: %s", path, strerror(errno));
    char *text = allocate(LARGEST_FILE + 1);
    size_t bytes = fread(text, 1, LARGEST_FILE + 1, file);
    bool accepted;
    if (ferror(file))
        accepted = refuse("cannot read %s: %s", path, strerror(errno));
    else if (bytes > LARGEST_FILE)
        accepted = refuse("%s is larger than the limit of %d MiB", path, LARGEST_FILE / MIB);
    else
        accepted = text_read_lines(path, text, bytes, read, context);
    free(text);
    fclose(file);
    return accepted;
}
