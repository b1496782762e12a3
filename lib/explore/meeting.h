/* Where the members of a collective call learn whether all have come, and what they depend on. */
#pragma once

#include "lib/explore/causes.h"
#include "lib/inspect/arguments.h"

/* All zeros is none. */
struct attendance {
    shm_offset meeting;
    enum dependence { DEPENDS_ON_NONE, DEPENDS_ON_ROOT, DEPENDS_ON_ALL } dependence;
    bool is_released; /* need not wait for the others */
};

/* Whether the call is collective, has sound arguments, and has all its members in this job. */
bool meeting_is_needed(const struct call *call);

/* Whose calls it cannot end without, whatever is buffered. */
enum dependence meeting_dependence(const struct call *call);

struct attendance meeting_attend(const struct call *call);

/* Whether the call may end. */
bool meeting_is_over(const struct attendance *attendance);

/* Once it has ended. Adds what it depends on to `causes`. */
void meeting_leave(struct attendance *attendance, cause_count *causes);
