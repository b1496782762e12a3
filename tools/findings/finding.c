#include "tools/findings/finding.h"

#include "shm/settings/settings.h"

#include <ctype.h>
#include <stdlib.h>

#define TERMINATE(array) ((array)[sizeof(array) - 1] = '\0')

const struct finding *finding_after(const struct finding_list *list, const struct finding *finding)
{
    int index = finding ? (int)(finding - list->items) + 1 : 0;
    while (index < list->count && list->items[index].is_suppressed)
        index++;
    return index < list->count ? &list->items[index] : NULL;
}

struct totals findings_count(const struct finding_list *list)
{
    struct totals totals = {0};
    FOR_EACH_FINDING (finding, list)
        ++*(finding_is_error(finding) ? &totals.errors : &totals.warnings);
    totals.suppressed = list->count - totals.errors - totals.warnings;
    return totals;
}

bool finding_is_error(const struct finding *finding)
{
    return finding->kind->severity != SEVERITY_WARNING ||
           setting_number(SETTING_WARNINGS_AS_ERRORS);
}

static char *name_places(char *text)
{
    char *named;
    size_t length;
    FILE *out = string_open(&named, &length);
    for (char *letter = text; *letter; letter++) {
        char *close = *letter == PLACE_OPEN[0] ? strstr(letter, PLACE_CLOSE) : NULL;
        if (close) {
            *close = '\0';
            fputs(stack_of(letter + 1)->place, out);
            letter = close;
        } else {
            fputc(iscntrl((unsigned char)*letter) && *letter != '\n' ? '?' : *letter, out);
        }
    }
    string_close(out, &named);
    return named;
}

struct finding finding_read(struct finding_message *message, int world)
{
    TERMINATE(message->kind);
    TERMINATE(message->site.call);
    TERMINATE(message->site.stack);
    TERMINATE(message->text);
    struct finding finding = {
        .kind = kind_named(message->kind) ? kind_named(message->kind) : kinds,
        .world = world,
        .rank = message->rank,
        .signal = message->signal,
        .text = name_places(message->text),
        .stack = stack_of(message->site.stack),
    };
    const char *call = make_printable(message->site.call);
    /* A call that takes a shortcut leaves no record, and shows only on the stack. */
    snprintf(finding.call, sizeof finding.call, "%s",
             call[0] ? call : stack_mpi_procedure(finding.stack));
    finding.has_bad_address = finding.signal && finding.text[0];
    if (finding.signal && !finding.has_bad_address) {
        free(finding.text);
        finding.text =
            format_string("got signal %d (%s)", finding.signal, strsignal(finding.signal));
    }
    return finding;
}

static void print_rank(FILE *out, const struct finding *finding)
{
    fprintf(out, "rank %d", finding->rank);
    if (finding->world > 0)
        fprintf(out, " of spawned world %d", finding->world);
}

static void print_crash(FILE *out, const struct finding *finding)
{
    fputs("stack of ", out);
    print_rank(out, finding);
    if (finding->has_bad_address)
        fprintf(out, ", which %s", finding->text);
    fputs(":\n", out);
    stack_print(out, finding->stack, 0, 6);
    if (finding->has_bad_address && finding->call[0])
        fprintf(
            out,
            "  This happened inside %s at %s.\n"
            "  Check that its buffers, and those of unfinished requests, exist and\n"
            "  are as long as their counts and datatypes say.\n",
            finding->call,
            frame_place(stack_own_frame(finding->stack, stack_mpi_caller(finding->stack))).text);
}

static void print_call(FILE *out, const struct finding *finding)
{
    if (finding->rank >= 0) {
        print_rank(out, finding);
        fputs(": ", out);
    }
    fprintf(out, "%s at %s: %s%s\n", finding->call, finding->stack->place,
            finding_is_error(finding) ? "" : "warning: ", finding->text);
    if (finding->stack->count > 1) {
        fputs("  stack:\n", out);
        stack_print(out, finding->stack, 0, 4);
    }
}

void finding_print(FILE *out, const struct finding *finding)
{
    fputs("ringmpi: ", out);
    if (finding->signal)
        print_crash(out, finding);
    else
        print_call(out, finding);
    fputs(modules_advice(), out);
}
