/* Records of the places that call MPI. They live for good, where other processes can read them. */
#pragma once

#include "lib/inspect/arguments.h"
#include "lib/inspect/own.h"
#include "lib/inspect/stack.h"

#include <string.h>

/* The one record of the procedure and stack of a call that this thread is in. */
struct site *site_of(const struct call *call);

/* The frames of that stack. They last until the next question about a call. */
const struct frames *frames_of(const struct call *call);

/* A site in private memory, for which MPI need not have started. */
void site_fill(struct site *site, const struct call *call);

/* Looks where this thread is in a Python script, for the sites that it asks for from now on.
 * Returns true if it runs one. Other threads may then have had the library's lock meanwhile. */
bool sites_note_script(void);

/* Does so at the start of each call. Comes before a listener that asks for sites. */
void sites_follow_scripts(void);

static inline size_t site_bytes(const struct site *site)
{
    return offsetof(struct site, stack) + strlen(site->stack) + 1;
}

/* A copy of a constant string. */
shm_offset share_name(const char *name);
