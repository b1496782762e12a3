#include "lib/check/own.h"
#include "lib/check/watch.h"

void watch_outside_help(int change)
{
    atomic_fetch_add(&own_diagnosis()->outside_help, change);
}

static _Thread_local const struct awaited *thread_awaits;

void watch_await(const struct awaited *awaited)
{
    thread_awaits = awaited;
}
