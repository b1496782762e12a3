/* Tells the user about a call: the rank, the procedure, the place and what is wrong. */
#pragma once

#include "lib/api/call.h"

void report_on_call(const struct call *call, const char *text);
