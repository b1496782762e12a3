#include "tools/explore/run.h"

#include "tools/diagnose/untrusted.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>

/* Of the story's lines, the others are for departures. */
enum { LATEST_LINES = 12 };

/* The ranks could overwrite what the segment says of these. */
static struct {
    struct run *run;
    const struct script *script;
    const struct segment *segment;
    int size;
    const struct exploration *exploration;
    const struct entry *log;
} current;

struct run *run_create(void)
{
    struct run *run = mmap(NULL, sizeof *run, PROT_READ | PROT_WRITE,
                           MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (run == MAP_FAILED)
        die("cannot get shared memory: %s", strerror(errno));
    return run;
}

void run_begin(struct run *run, const struct script *script)
{
    memset(run, 0, offsetof(struct run, story));
    run->step_count = run->other_count = 0;
    current.run = run;
    current.script = script;
}

void run_prepare_world(struct segment *segment, struct job_diagnosis *diagnosis)
{
    if (current.segment)
        return;
    const struct script *script = current.script;
    size_t script_bytes = script->count * sizeof *script->departures;
    current.segment = segment;
    current.size = job_of(segment)->size;
    diagnosis->exploration = heap_allocate(segment, exploration_bytes(current.size));
    struct exploration *exploration = segment_at(segment, diagnosis->exploration);
    exploration->keeps_habits = script->keeps_habits;
    exploration->departure_count = script->count;
    exploration->departures = heap_allocate(segment, script_bytes + 1);
    if (script_bytes > 0)
        memcpy(segment_at(segment, exploration->departures), script->departures, script_bytes);
    exploration->log = heap_allocate(segment, LOG_ENTRIES * sizeof(struct entry));
    current.exploration = exploration;
    current.log = segment_at(segment, exploration->log);
}

static void read_steps(struct run *run, uint32_t entry_count)
{
    uint32_t strayed_after = current.exploration->strayed_after;
    for (uint32_t i = 0; i < entry_count; i++) {
        struct entry entry = current.log[i];
        if (entry.is_step && entry.step == run->step_count && entry.step + 1 != strayed_after)
            run->steps[run->step_count++] = (struct step){entry.situation, entry.option, false};
    }
    for (uint32_t i = 0; i < entry_count; i++) {
        struct entry entry = current.log[i];
        bool is_known = entry.step < run->step_count;
        if (entry.kind == ENTRY_STUTTER && is_known)
            run->steps[entry.step].is_stutter = true;
        else if (entry.kind == ENTRY_OPTION && is_known)
            run->others[run->other_count++] = (struct departure){entry.step, entry.option};
    }
}

static bool is_worth_telling(const struct run *run, struct entry entry)
{
    bool is_stutter = entry.step < run->step_count && run->steps[entry.step].is_stutter;
    return entry.is_told && !is_stutter && (entry.kind != ENTRY_NO_MORE || entry.is_departure);
}

static void read_story(struct run *run, uint32_t entry_count)
{
    for (uint32_t i = entry_count; i-- > 0;) {
        struct entry entry = current.log[i];
        if (!is_worth_telling(run, entry))
            continue;
        if (run->story_count >= (entry.is_departure ? STORY_LINES : LATEST_LINES)) {
            run->untold_count++;
            continue;
        }
        struct told_entry *told = &run->story[run->story_count++];
        told->entry = entry;
        untrusted_read_site(&told->site, current.segment, entry.site);
        untrusted_read_site(&told->origin, current.segment, entry.origin);
    }
}

void run_read_world(struct segment *segment, struct job_diagnosis *diagnosis)
{
    struct run *run = current.run;
    if (segment != current.segment || run->has_started) {
        run->doubts |= DOUBT_OTHER_JOBS;
        return;
    }
    const struct exploration *exploration = current.exploration;
    const struct script *script = current.script;
    uint32_t entry_count = (uint32_t)min64(exploration->entry_count, LOG_ENTRIES);
    run->has_started = true;
    run->doubts |= exploration->doubts | (diagnosis->chose_by_clock ? DOUBT_CLOCK : 0);
    run->has_strayed = exploration->strayed_after || exploration->pinned_count ||
                       (script->count > 0 &&
                        script->departures[script->count - 1].step >= exploration->step_count);
    for (int rank = 0; rank < current.size; rank++) {
        run->was_aborted |= job_of(segment)->processes[rank].state == PROCESS_ABORTED;
        run->history = mix64(run->history + exploration->ranks[rank].history);
        run->choices += exploration->ranks[rank].choices;
    }
    read_steps(run, entry_count);
    read_story(run, entry_count);
}
