/* Writes findings as a JUnit test suite: an error fails, and a warning is skipped. */
#include "tools/findings/formats.h"
#include "tools/writing/quoting.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

static void write_details(FILE *out, const struct finding *finding)
{
    char *details;
    size_t length;
    FILE *plain = string_open(&details, &length);
    fprintf(plain, "%s\ncount: %" PRId64 "\n", finding->text, finding->count);
    if (finding->rank >= 0)
        fprintf(plain, "rank: %d\nstack:\n", finding->rank);
    stack_print(plain, finding->stack, 0, 2);
    string_close(plain, &details);
    xml_text(out, details);
    free(details);
}

static void write_case(FILE *out, const struct finding *finding)
{
    const char *element = finding_is_error(finding) ? "failure" : "skipped";
    char *headline = format_string("%.*s", (int)strcspn(finding->text, "\n"), finding->text);
    fprintf(out, "<testcase classname=\"ringmpi.%s\" time=\"0\" name=\"", finding->kind->name);
    xml_text(out, finding->call[0] ? finding->call : finding->kind->name);
    fputs(finding->stack->count ? " at " : "", out);
    xml_text(out, finding->stack->count ? finding->stack->place : "");
    fprintf(out, "\">\n<%s message=\"", element);
    xml_text(out, headline);
    if (finding_is_error(finding))
        fprintf(out, "\" type=\"%s", finding->kind->name);
    fputs("\">", out);
    write_details(out, finding);
    fprintf(out, "</%s>\n</testcase>\n", element);
    free(headline);
}

void findings_write_junit(FILE *out, const void *list)
{
    struct totals totals = findings_count(list);
    int count = totals.errors + totals.warnings;
    char now[32];
    strftime(now, sizeof now, "%FT%T", gmtime(&(time_t){time(NULL)}));
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<testsuite name=\"ringmpi\" hostname=\"localhost\" timestamp=\"%s\" time=\"0\" "
            "tests=\"%d\" failures=\"%d\" errors=\"0\" skipped=\"%d\">\n"
            "<properties><property name=\"suppressed\" value=\"%d\"/></properties>\n",
            now, count ? count : 1, totals.errors, totals.warnings, totals.suppressed);
    FOR_EACH_FINDING (finding, list)
        write_case(out, finding);
    /* Some readers fail a suite that has no test. */
    if (count == 0)
        fputs("<testcase classname=\"ringmpi\" time=\"0\" name=\"no findings\"/>\n", out);
    fputs("<system-out/>\n<system-err/>\n</testsuite>\n", out);
}
