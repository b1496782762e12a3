#include "lib/check/report.h"

#include "lib/runtime/runtime.h"

#include <stdio.h>

void report_on_call(const struct call *call, const char *text)
{
    fprintf(stderr, "ringmpi: rank %d: %s: %s\n", runtime.rank, call->procedure->name, text);
}
