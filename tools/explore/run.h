/* The launcher's part in one run: it puts the script in the segment, and takes the log out. */
#pragma once

#include "tools/explore/script.h"

struct step {
    uint64_t situation;
    int32_t option;
    bool is_stutter;
};

struct told_entry {
    struct entry entry;
    struct site site, origin;
};

enum { STORY_LINES = 24 };

/* Large and mostly untouched, so it belongs in a mapping of its own. */
struct run {
    bool has_started, was_aborted, has_strayed;
    unsigned doubts;
    uint64_t history, choices; /* of all ranks */
    uint64_t output;           /* a hash, which the launcher's caller fills in */

    /* The latest entries and departures, from the last to the first. */
    int story_count;
    int64_t untold_count;
    struct told_entry story[STORY_LINES];

    /* The steps before the run strayed, and their other options. */
    uint32_t step_count, other_count;
    struct step steps[LOG_ENTRIES];
    struct departure others[LOG_ENTRIES];
};

/* It is shared with the processes that this one forks. */
struct run *run_create(void);

/* For the launcher that starts next. */
void run_begin(struct run *run, const struct script *script);

/* As `prepare_world` and `read_world` in tools/diagnose/diagnose.h. */
void run_prepare_world(struct segment *segment, struct job_diagnosis *diagnosis);
void run_read_world(struct segment *segment, struct job_diagnosis *diagnosis);
