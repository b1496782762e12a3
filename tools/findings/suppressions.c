#include "tools/findings/suppressions.h"

#include "tools/mpiexec/reading/refusal.h"
#include "tools/mpiexec/reading/text.h"
#include "tools/settings/spelling.h"
#include "tools/symbols/source_name.h"

#include <fnmatch.h>
#include <stdlib.h>

struct suppression {
    const struct kind *kind; /* NULL for any */
    char *glob;
};

static struct suppression *suppressions;
static int suppression_count;

static bool refuse_kind(const char *name)
{
    for (const struct kind *kind = kinds; kind->name; kind++)
        if (spelling_is_near(name, kind->name))
            return refuse("'%s' is no kind of finding. Did you mean %s?", name, kind->name);
    return refuse("'%s' is no kind of finding. `man mpiexec` lists them, and * is any.", name);
}

static bool read_line(const struct words *line, void *unused)
{
    (void)unused;
    const char *name = line->items[0];
    const struct kind *kind = kind_named(name);
    if (line->count != 2)
        return refuse("a line is KIND GLOB, such as `leak libsolver.so*`. Put a glob that has "
                      "spaces in quotes.");
    if (!kind && strcmp(name, "*") != 0)
        return refuse_kind(name);
    if (kind && kind->severity == SEVERITY_FATAL)
        return refuse("no job can go on after '%s', so it cannot be suppressed", name);
    suppressions = reallocate(suppressions, (size_t)(suppression_count + 1) * sizeof *suppressions);
    suppressions[suppression_count++] = (struct suppression){kind, copy_string(line->items[1])};
    return true;
}

void suppressions_read(const char *path)
{
    if (!text_read_file(path, read_line, NULL))
        exit(refusal_report());
}

static bool matches(const char *glob, const char *name)
{
    return name[0] && fnmatch(glob, name, 0) == 0;
}

/* The whole path, or any part of it that starts after a slash. */
static bool matches_path(const char *glob, const char *path)
{
    const char *slash = strchr(path, '/');
    return matches(glob, path) || (slash && matches_path(glob, slash + 1));
}

static bool matches_frame(const char *glob, const struct frame *frame)
{
    return matches(glob, frame->function) || matches_path(glob, frame->file) ||
           matches_path(glob, frame->module) || matches(glob, frame_place(frame).text);
}

static bool covers(const struct suppression *suppression, const struct finding *finding)
{
    if (suppression->kind && suppression->kind != finding->kind)
        return false;
    for (int i = 0; i < finding->stack->count; i++)
        if (matches_frame(suppression->glob, &finding->stack->frames[i]))
            return true;
    return matches(suppression->glob, finding->call);
}

bool suppressions_cover(const struct finding *finding)
{
    for (int i = 0; finding->kind->severity != SEVERITY_FATAL && i < suppression_count; i++)
        if (covers(&suppressions[i], finding))
            return true;
    return false;
}

/* A function's name outlasts edits, but the outermost ones are on every stack. */
static char *line_for(const struct finding *finding)
{
    const struct frame *frame = stack_own_frame(finding->stack, 0);
    bool is_outermost = strcmp(frame->function, "main") == 0 ||
                        strcmp(frame->function, "<module>") == 0 ||
                        strcmp(frame->function, FORTRAN_MAIN) == 0;
    const char *name =
        frame->function[0] && !is_outermost ? frame->function : finding->stack->place;
    char *line;
    size_t length;
    FILE *out = string_open(&line, &length);
    const char *quote = strpbrk(name, " #") ? "'" : "";
    fprintf(out, "%s %s", finding->kind->name, quote);
    for (const char *letter = name; *letter; letter++)
        fputc(strchr("*[\\'\"", *letter) ? '?' : *letter, out);
    fputs(quote, out);
    string_close(out, &line);
    return line;
}

void suppressions_propose(FILE *out, const struct finding_list *list)
{
    struct words lines = {0};
    FOR_EACH_FINDING (finding, list) {
        if (finding->kind->severity == SEVERITY_FATAL)
            continue;
        words_take(&lines, line_for(finding));
        int first = 0;
        while (strcmp(lines.items[first], lines.items[lines.count - 1]) != 0)
            first++;
        if (lines.count == 1)
            fputs("# These lines, in a file for --suppress, cover what was found:\n", out);
        if (first == lines.count - 1)
            fprintf(out, "%s\n", lines.items[first]);
    }
    words_free(&lines);
}
