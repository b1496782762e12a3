/* The files of --findings. docs/ci.md describes them. */
#pragma once

#include "tools/findings/finding.h"

#include <strings.h>

enum { FINDINGS_FORMAT_VERSION = 1 };

/* `list` is a struct finding_list. */
typedef void findings_format(FILE *out, const void *list);

findings_format findings_write_json, findings_write_sarif, findings_write_junit;

static inline findings_format *findings_format_for(const char *path)
{
    const char *ending = strrchr(path, '.');
    if (ending && strcasecmp(ending, ".sarif") == 0)
        return findings_write_sarif;
    return ending && strcasecmp(ending, ".xml") == 0 ? findings_write_junit : findings_write_json;
}
