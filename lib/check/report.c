#include "lib/check/report.h"

#include "lib/check/describe.h"
#include "lib/runtime/runtime.h"

#include <stdio.h>

void report_at_site(const struct site *site, const char *text)
{
    char heading[2 * PLACE_TEXT_BYTES];
    struct text heading_text = TEXT_IN(heading);
    if (runtime.job)
        text_add(&heading_text, "rank %d: ", runtime.rank);
    describe_site(&heading_text, site);
    fprintf(stderr, "ringmpi: %s: %s\n", heading, text);
}

void report_on_call(const struct call *call, const char *text)
{
    struct site site;
    site_of_call(&site, call);
    report_at_site(&site, text);
}
