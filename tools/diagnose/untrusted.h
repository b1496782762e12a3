/* Takes values out of a segment in which a rank may have written anything, and may still be. */
#pragma once

#include "shm/job/diagnosis.h"

/* Gives a string of at most `bytes` that is safe to print. `copy` may be `text`. */
void untrusted_text(char *copy, const char *text, size_t bytes);

/* Both end the site's strings. The second returns false if no site lies at `offset`. */
void untrusted_site(struct site *copy, const struct site *site);
bool untrusted_read_site(struct site *copy, const struct segment *segment, shm_offset offset);

bool untrusted_bool(const bool *value);

/* The number of ranks, or 0 if no job could have that many. */
int untrusted_job_size(struct segment *segment);

/* The address of a block, or NULL if the heap could not have given it out. */
void *untrusted_block(struct segment *segment, shm_offset offset, size_t bytes);

/* An allocated copy, with `call_count` calls. */
struct activity *untrusted_activity(const struct activity *activity, int call_count);
