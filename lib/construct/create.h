/* What the constructors of communicators share.
 *
 * No rank leaves a constructor before all have entered it. The standard does not ask for that, but
 * MPICH and Open MPI both do it, and libraries count on it to keep rounds of wildcard messages
 * apart. An observer may break this habit. */
#pragma once

#include "lib/construct/life.h"

/* For a constructor that has no other reason to wait for all members of `parent`. */
void comm_await_members(struct comm *parent);
struct request *comm_start_awaiting_members(struct comm *parent);

/* A context that is the same for all who name this tag. Fails if the tag is too long. */
int context_from_stringtag(const char *stringtag, uint64_t *context);

/* A private communicator with a new context. Every member of `group` calls this, and `occasion`
 * tells the call from those that other threads make at the same time. */
struct comm *comm_convene(struct group *group, uint64_t occasion);

static inline uint64_t hash_string(const char *text)
{
    uint64_t hash = 0;
    for (; *text; text++)
        hash = mix64(hash + (unsigned char)*text);
    return hash;
}
