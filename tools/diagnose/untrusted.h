/* Takes values out of a segment in which a rank may have written anything, and may still be. */
#pragma once

#include "shm/diagnosis.h"

/* These give a string of at most `bytes`, with a ? for each character that would act on a terminal.
 * The second keeps newlines, and ends with one. `copy` may be `text`. */
void untrusted_text(char *copy, const char *text, size_t bytes);
void untrusted_lines(char *copy, const char *text, size_t bytes);

bool untrusted_bool(const bool *value);

/* The number of ranks, or 0 if no job could have that many. */
int untrusted_job_size(struct segment *segment);

/* The address of a block, or NULL if the heap could not have given it out. */
void *untrusted_block(struct segment *segment, shm_offset offset, size_t bytes);

/* An allocated copy, with `call_count` calls. */
struct story *untrusted_story(const struct story *story, int call_count);
