#include "lib/check/report.h"

#include "lib/inspect/describe.h"
#include "lib/inspect/own.h"

#include <stdio.h>

enum { MOST_ERRORS_REPORTED = 4 };

void report_at_site(const struct site *site, const char *text)
{
    char heading[2 * PLACE_TEXT_BYTES];
    struct text heading_text = TEXT_IN(heading);
    if (runtime.job)
        text_add(&heading_text, "rank %d: ", runtime.rank);
    describe_site(&heading_text, site);
    fprintf(stderr, "ringmpi: %s: %s\n", heading, text);
}

/* An error counts only once it is printed, since the job may end before a slow rank gets there. */
void report_fatal_error(const struct site *site, const char *text)
{
    bool is_rank = runtime.job && !runtime.is_forked;
    if (is_rank && job_diagnosis()->errors_reported >= MOST_ERRORS_REPORTED)
        return;
    report_at_site(site, text);
    if (is_rank)
        job_diagnosis()->errors_reported++;
}

void report_on_call(const struct call *call, const char *text)
{
    struct site site;
    site_of_call(&site, call);
    report_fatal_error(&site, text);
}
