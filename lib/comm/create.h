/* Communicators that only the members of a group make, with no collective on a parent. */
#pragma once

#include "lib/comm/comm.h"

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
