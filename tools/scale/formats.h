/* What a study becomes. docs/cluster.md describes the formats of both files. */
#pragma once

#include "tools/scale/study.h"

enum { SCALE_FORMAT_VERSION = 1 };

void study_print_table(FILE *out, const struct study *study);

/* These take a struct study, in the form that result_file_write() wants. */
void study_write_csv(FILE *out, const void *content);
void study_write_page(FILE *out, const void *content);
