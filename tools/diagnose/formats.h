/* What a recording becomes. docs/debugging.md describes the formats of both files. */
#pragma once

#include "tools/diagnose/recording.h"

#include <stdio.h>

enum { TRACE_FORMAT_VERSION = 1, REPORT_FORMAT_VERSION = 1 };

void trace_file_write(FILE *out, const struct recording *recording);
void report_file_write(FILE *out, const struct recording *recording);
void summary_print(FILE *out, const struct recording *recording);
