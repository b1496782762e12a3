/* Tells the user about a call: the rank, the procedure, the place and what is wrong. */
#pragma once

#include "lib/object/call.h"

struct site;

void report_at_site(const struct site *site, const char *text);

/* For what ends the job. When many ranks fail at once, only the first few say so. */
void report_fatal_error(const struct site *site, const char *text);
void report_on_call(const struct call *call, const char *text);
