#include "tools/mpiexec/rank_limits.h"

#include "shm/job/slot.h"
#include "shm/os/kernel_file.h"
#include "tools/diagnose/proc.h"
#include "tools/mpiexec/outcome.h"
#include "tools/mpiexec/relay.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MEMORY_TICK = 20 * MILLISECOND };

static void end_job(int world, int rank, const char *excess, enum setting_id limit)
{
    char *home = world > 0 ? format_string(" of spawned world %d", world) : copy_string("");
    outcome_fail(EXIT_FAILURE, format_string("rank %d%s %s the limit of %s (%s)", rank, home,
                                             excess, setting_text(limit), settings[limit].name));
    outcome_terminate(0);
    free(home);
}

/* A limit on address space would count the segment, and break sanitizers. */
static int64_t memory_of(int pid)
{
    static const char *const parts[] = {"RssAnon:", "RssShmem:", "VmSwap:"};
    int number = process_number(pid);
    int64_t bytes = 0;
    for (size_t i = 0; i < ARRAY_LENGTH(parts); i++)
        bytes += KIB * kernel_number(parts[i], "/proc/%d/status", number);
    return bytes;
}

static void look_at_memory(void)
{
    FOR_EACH_RANK (rank) {
        int holder = slot_holder(&rank->world->segment, rank->number);
        if (memory_of(holder > 0 ? holder : rank->pid) > setting_number(SETTING_MEMORY_LIMIT))
            end_job(rank->world->number, rank->number, "used more memory than",
                    SETTING_MEMORY_LIMIT);
    }
}

int64_t limits_look(void)
{
    static int64_t next_tick;
    const struct tag *talker = relay_first_cut_off();
    if (talker)
        end_job(talker->world, talker->rank, "printed more than", SETTING_OUTPUT_LIMIT);
    if (!setting_number(SETTING_MEMORY_LIMIT) || outcome.terminating)
        return NEVER;
    if (clock_nanoseconds() >= next_tick) {
        look_at_memory();
        next_tick = clock_nanoseconds() + MEMORY_TICK;
    }
    return next_tick;
}
