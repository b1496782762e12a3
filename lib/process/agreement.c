#include "lib/process/agreement.h"

#include "lib/process/runtime.h"

#include <inttypes.h>
#include <string.h>

struct agreement {
    int32_t rank;
    _Atomic bool is_disputed;
    char spelling[128]; /* as the user wrote it */
    char value[];
};

static void propose(_Atomic shm_offset *slot, enum setting_id id, const char *value)
{
    size_t bytes = sizeof(struct agreement) + strlen(value) + 1;
    shm_offset block = heap_allocate(&runtime.segment, bytes);
    struct agreement *proposal = segment_at(&runtime.segment, block);
    snprintf(proposal->spelling, sizeof proposal->spelling, "%s", setting_text(id));
    make_printable(proposal->spelling);
    proposal->rank = runtime.rank;
    memcpy(proposal->value, value, strlen(value) + 1);
    /* Publishes the block to the loads in agree_on(). */
    if (!atomic_compare_exchange_strong(slot, &(shm_offset){0}, block))
        heap_free(&runtime.segment, block, bytes);
}

static void report_dispute(enum setting_id id, const struct agreement *agreement)
{
    char own[sizeof agreement->spelling];
    snprintf(own, sizeof own, "%s", setting_text(id));
    bool is_other_file = strcmp(make_printable(own), agreement->spelling) == 0;
    fprintf(stderr,
            "ringmpi: warning: %s is '%s' on rank %d, but %s'%s' on rank %d\n"
            "  All ranks use the value of rank %d, which started first. Give them all the same.\n",
            settings[id].name, own, runtime.rank, is_other_file ? "another file " : "",
            agreement->spelling, agreement->rank, agreement->rank);
}

const char *agree_on(enum setting_id id, const char *own_value)
{
    _Atomic shm_offset *slot = &runtime.job->agreements[id];
    if (runtime.size == 1)
        return own_value;
    if (!atomic_load(slot))
        propose(slot, id, own_value);
    struct agreement *agreement = segment_at(&runtime.segment, atomic_load(slot));
    if (strcmp(own_value, agreement->value) != 0 && !atomic_exchange(&agreement->is_disputed, true))
        report_dispute(id, agreement);
    return agreement->value;
}

void agree_on_settings(void)
{
    for (enum setting_id id = 0; id < SETTING_COUNT; id++) {
        if (!setting_is_world_wide(id))
            continue;
        char number[32];
        snprintf(number, sizeof number, "%" PRId64, setting_number(id));
        const char *own = settings[id].type == SETTING_TEXT ? setting_text(id) : number;
        const char *agreed = agree_on(id, own);
        if (strcmp(agreed, own) != 0)
            setting_assign(id, agreed);
    }
}
