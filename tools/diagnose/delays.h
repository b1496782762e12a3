/* Finds whom each call waited for, and the chain of work and waits that set the job's duration. */
#pragma once

#include "tools/diagnose/recording.h"

/* All the time that one site waited for one rank to get to another. */
struct delay {
    enum lateness kind;
    int late_track, late_site, waiting_site;
    int64_t nanoseconds, calls;
};

struct stretch {
    int track;
    int64_t start, end;
};

struct delays {
    struct delay *items; /* the longest first */
    int64_t count;
    struct stretch *critical_path; /* from the job's end back to its start */
    int64_t stretch_count;
};

/* Sets the `cause` of the calls, too. */
struct delays delays_find(const struct recording *recording);
void delays_free(struct delays *delays);

/* Such as "late sender". */
const char *lateness_name(enum lateness kind);
