/* Records of the places that call MPI. They live for good, where other processes can read them. */
#pragma once

#include "lib/inspect/arguments.h"
#include "lib/inspect/own.h"
#include "shm/trace_log.h"

/* The one record of the place that made the call. */
struct trace_site *site_of(const struct call *call);

static inline const struct site *site_at(struct segment *segment, shm_offset record)
{
    return &((const struct trace_site *)segment_at(segment, record))->site;
}

/* The first of this process's records. */
shm_offset sites_first(void);

/* A copy of a constant string. */
shm_offset share_name(const char *name);
