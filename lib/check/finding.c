#include "lib/check/finding.h"

#include "lib/check/report.h"
#include "lib/inspect/own.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void finding_fail(const struct site *site, const char *format, ...)
{
    char text[FINDING_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    report_fatal_error(site, text);
    runtime_abort(1);
}

/* Once the table is full, no more warnings are given. */
bool finding_is_new(const struct site *site, enum warning warning)
{
    uint64_t hash = mix64(site->code.address + mix64(warning)) | 1;
    /* A slot publishes nothing but itself. */
    _Atomic uint64_t *given = job_diagnosis()->warnings;
    for (int i = 0; i < WARNING_SLOTS; i++) {
        uint64_t found = 0;
        if (atomic_compare_exchange_strong(&given[i], &found, hash) || found == hash)
            return found == 0;
    }
    return false;
}

void finding_warn(const struct site *site, const char *format, ...)
{
    char text[FINDING_BYTES] = "warning: ";
    size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, sizeof text - used, format, arguments);
    va_end(arguments);
    report_at_site(site, text);
}

struct site_words site_words(const struct site *site)
{
    struct site_words words;
    struct text text = TEXT_IN(words.text);
    describe_site(&text, site);
    return words;
}
