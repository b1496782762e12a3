/* How --check tells the user what it found. Texts take the form that fail() describes. */
#pragma once

#include "lib/inspect/describe.h"

enum { FINDING_BYTES = 1024 };

/* Reports, and ends the job whatever the error handler. */
_Noreturn void finding_fail(const struct site *site, const char *format, ...) PRINTF_LIKE(2);

enum warning { WARNING_RACE, WARNING_LEAK };

/* True for the first rank of the world to ask about this warning and site. */
bool finding_is_new(const struct site *site, enum warning warning);
void finding_warn(const struct site *site, const char *format, ...) PRINTF_LIKE(2);

/* A site in words, for use as an argument of these. */
struct site_words {
    char text[2 * PLACE_TEXT_BYTES];
};

struct site_words site_words(const struct site *site);
