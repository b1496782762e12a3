#include "lib/explore/log.h"

struct exploration *exploration;

bool log_add(struct entry entry)
{
    uint32_t index = exploration->entry_count < LOG_ENTRIES ? exploration->entry_count++ : NO_STEP;
    if (index >= LOG_ENTRIES) {
        log_doubt(DOUBT_LENGTH);
        return false;
    }
    entry.rank = (int16_t)runtime.rank;
    struct entry *log = segment_at(&runtime.segment, exploration->log);
    log[index] = entry;
    return true;
}

void log_option(uint32_t step, int option)
{
    if (step != NO_STEP)
        log_add((struct entry){ENTRY_OPTION, .step = step, .option = option});
}

void log_deed(enum entry_kind kind, const struct site *site, int peer)
{
    log_add((struct entry){kind, .is_told = true, .is_departure = true, .peer = (int16_t)peer,
                           .step = NO_STEP, .site = site ? site->self : 0});
}

void log_doubt(enum doubt doubt)
{
    exploration->doubts |= doubt;
}

static void extend_history(uint64_t *strand, uint64_t deed)
{
    static THREAD_LOCAL bool has_acted;
    struct explored_rank *own = own_exploration();
    if (!has_acted && own->history)
        log_doubt(DOUBT_THREADS);
    has_acted = true;
    uint64_t before = *strand;
    *strand = mix64(mix64(before + 1) + deed);
    own->history += *strand - before;
}

void log_act(uint64_t deed)
{
    static uint64_t strand;
    extend_history(&strand, deed);
}

void log_send(uint64_t deed)
{
    static uint64_t strand;
    extend_history(&strand, deed);
}

uint64_t log_history(void)
{
    uint64_t hash = exploration->step_count;
    for (int rank = 0; rank < runtime.size; rank++)
        hash = mix64(hash + exploration->ranks[rank].history);
    return hash;
}

void wake_all_ranks(void)
{
    for (int rank = 0; rank < runtime.size; rank++)
        doorbell_wake(&runtime.job->processes[rank].bell);
}
