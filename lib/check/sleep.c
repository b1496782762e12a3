#include "lib/check/own.h"
#include "lib/check/watch.h"

void watch_outside_help(int change)
{
    atomic_fetch_add(&own_diagnosis()->outside_help, change);
}
