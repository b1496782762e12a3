#include "tools/diagnose/diagnose.h"

#include "shm/diagnosis.h"

enum { LOOK_MILLISECONDS = 100 };

static int64_t deadline = INT64_MAX;

void diagnose_start(const struct diagnose_options *options)
{
    if (options->timeout_seconds > 0)
        deadline = clock_nanoseconds() + (int64_t)(options->timeout_seconds * 1e9);
}

void diagnose_add_world(struct segment *segment)
{
    diagnosis_of(segment);
}

void diagnose_rank_ended(struct segment *segment, int rank)
{
    diagnosis_of(segment)->ranks[rank].ended = true;
}

void diagnose_remove_world(struct segment *segment)
{
    (void)segment;
}

int diagnose_patience_milliseconds(void)
{
    return LOOK_MILLISECONDS;
}

struct verdict diagnose_look(void)
{
    if (clock_nanoseconds() < deadline)
        return (struct verdict){0};
    return (struct verdict){copy_string("ringmpi: the job ran out of time\n"), EXIT_TIMEOUT};
}

bool diagnose_finish(const char *failure)
{
    (void)failure;
    return true;
}
