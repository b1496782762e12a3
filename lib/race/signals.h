/* The order that values in a window give. A rank that reads what another has written comes after
 * all that the writer had completed before: that is how flags, counters and home-made locks work.
 */
#pragma once

#include "dtype/dtype.h"
#include "shm/segment.h"

struct signals;

/* Those of this rank's memory, which are made on first use and live for good. */
shm_offset signals_offset(void);

/* Before any write under passive-target synchronization, for an owner that polls its memory. */
void signal_owner(struct signals *signals);

/* For a rank that has polled that memory, or may have polled its own. */
void signals_learn_as_poller(const struct signals *signals);
void signals_suspect_polling(void);

/* Before an atomic write, and after an atomic read. `span` has the owner's addresses. */
void signal_atomically(struct signals *signals, struct run span);
void signals_learn_atomically(const struct signals *signals, struct run span);
