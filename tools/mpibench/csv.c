/* Results as CSV (RFC 4180), also as spreadsheets save it again. */
#include "formats.h"

#include <string.h>
#include <strings.h>

#define VERSION_COLUMN "mpibench_version"
#define DELIMITERS ",;\t"

/* A spreadsheet would run text that starts with one of these, unless an apostrophe comes first. */
#define FORMULA_STARTS "=+-@'"

enum { MOST_COLUMNS = 256 };

static bool needs_apostrophe(const char *text)
{
    return *text && strchr(FORMULA_STARTS, *text);
}

static void write_text(FILE *file, const char *text)
{
    const char *quote = strpbrk(text, DELIMITERS "\"") ? "\"" : "";
    fprintf(file, "%s%s", quote, needs_apostrophe(text) ? "'" : "");
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', file);
        fputc(*text, file);
    }
    fputs(quote, file);
}

void csv_write(FILE *file, const struct results *results)
{
    fputs(VERSION_COLUMN, file);
    for (int i = 0; i < FIELD_COUNT; i++)
        fprintf(file, ",%s", fields[i].name);
    for (int row = 0; row < results->count; row++) {
        fprintf(file, "\n%d", RESULTS_VERSION);
        for (int i = 0; i < FIELD_COUNT; i++) {
            fputc(',', file);
            if (field_is_absent(&fields[i], &results->items[row]))
                continue;
            if (fields[i].type == FIELD_TEXT)
                write_text(file, field_text(&fields[i], &results->items[row]));
            else
                fputs(field_number(&fields[i], &results->items[row]).text, file);
        }
    }
    fputc('\n', file);
}

struct row {
    int count; /* up to the last cell that is not empty */
    char *cells[MOST_COLUMNS];
};

struct header {
    char delimiter;
    int version_column; /* -1 until a header is found */
    int count;
    const struct field *fields[MOST_COLUMNS];
};

/* No text of ours has a line break, so a row is a line. Returns NULL at the end. */
static char *next_line(struct source *source)
{
    char *line = source->next, *end = line + strcspn(line, "\r\n");
    if (!*line)
        return NULL;
    source->next = *end ? end + 1 + (end[0] == '\r' && end[1] == '\n') : end;
    source->line++;
    *end = '\0';
    return line;
}

/* Cuts off the first cell, without its quotes. *rest is NULL after the last. */
static char *next_cell(const struct source *source, char **rest, char delimiter)
{
    char *cell = *rest + strspn(*rest, " "), *end = cell, *next = cell;
    bool is_quoted = *next == '"';
    for (next += is_quoted; *next && (is_quoted || *next != delimiter); next++) {
        if (is_quoted && *next == '"' && next[1] != '"') {
            is_quoted = false;
            continue;
        }
        next += is_quoted && *next == '"';
        *end++ = *next;
    }
    source_check(source, is_quoted ? "a quoted cell does not end on its line" : NULL);
    *rest = *next ? next + 1 : NULL;
    *end = '\0';
    return trim(cell);
}

static void split(const struct source *source, char *line, char delimiter, struct row *row)
{
    row->count = 0;
    for (int column = 0; line; column++) {
        source_check(source, column == MOST_COLUMNS ? "there are too many columns" : NULL);
        row->cells[column] = next_cell(source, &line, delimiter);
        if (*row->cells[column])
            row->count = column + 1;
    }
}

static bool is_header(const char *line)
{
    for (; *line; line++)
        if (strncasecmp(line, VERSION_COLUMN, strlen(VERSION_COLUMN)) == 0)
            return true;
    return false;
}

static void read_header(const struct source *source, const struct row *row, struct header *header)
{
    header->count = row->count;
    for (int column = 0; column < row->count; column++) {
        const struct field *field = header->fields[column] = find_field(row->cells[column]);
        if (strcasecmp(row->cells[column], VERSION_COLUMN) == 0)
            header->version_column = column;
        for (int earlier = 0; field && earlier < column; earlier++)
            if (header->fields[earlier] == field)
                source_check(source, format_text("two columns are named %s", field->name));
    }
}

static struct result read_row(const struct source *source, const struct row *row,
                              const struct header *header)
{
    static char empty[] = "";
    int version = header->version_column;
    source_check(source, version_check(version < row->count ? row->cells[version] : empty));
    source_check(source, row->count > header->count ? "there are more cells than columns" : NULL);

    struct result result = RESULT_UNREAD;
    for (int column = 0; column < header->count; column++) {
        const struct field *field = header->fields[column];
        char *cell = column < row->count ? row->cells[column] : empty;
        if (!field)
            continue;
        /* Spreadsheets part cells with semicolons where the comma is the decimal sign. */
        char *comma = strchr(cell, ',');
        if (comma && (field->type == FIELD_TIME || field->type == FIELD_PERCENT) &&
            header->delimiter == ';')
            *comma = '.';
        cell += *cell == '\'' && needs_apostrophe(cell + 1);
        source_check(source, field_read(field, &result, cell));
    }
    source_check(source, result_check(&result));
    return result;
}

void csv_read(struct source *source, struct results *results)
{
    struct header header = {.version_column = -1};
    struct row row;
    source->line = 0;
    for (char *line; (line = next_line(source));) {
        /* Titles may come before the header, and it comes again in files that were joined. */
        if (header.version_column < 0 && is_header(line) && strpbrk(line, DELIMITERS)) {
            header.delimiter = *strpbrk(line, DELIMITERS);
            split(source, line, header.delimiter, &row);
            read_header(source, &row, &header);
        } else if (header.version_column >= 0) {
            split(source, line, header.delimiter, &row);
            if (row.count > header.version_column &&
                strcasecmp(row.cells[header.version_column], VERSION_COLUMN) == 0)
                read_header(source, &row, &header);
            else if (row.count > 0)
                results_add(results, (struct result[]){read_row(source, &row, &header)});
        }
    }
    if (header.version_column < 0)
        refuse("%s is neither JSON nor CSV with a column " VERSION_COLUMN
               "\n  Make a result file with `mpibench --json FILE` or `--csv FILE`.",
               source->path);
}
