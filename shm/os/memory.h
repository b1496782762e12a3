/* Memory that processes can share, and how much the system has left. */
#pragma once

#include "shm/base/base.h"

/* Bytes that neither the machine nor the container would refuse. INT64_MAX means unknown. */
int64_t memory_available(void);

/* Has malloc() give its free pages back, where it would otherwise keep them. */
void memory_trim_malloc(void);

/* For memory that is about to be written. If it seems to have no pages yet, takes them in one call,
 * which costs a third less than a fault for each. A kernel before 5.14 does nothing. */
void memory_prepare_to_write(void *start, size_t bytes);

/* An empty file in memory that has no name and closes on exec, or -1 with errno set. Sets
 * *is_fragile if touching one of its pages may raise SIGBUS before memory runs out. */
int memory_file_create(bool *is_fragile);

/* Maps part of such a file, takes no pages for it and keeps it out of core dumps. The mapping is
 * shared, unless it is to replace the one at `private_over`. Returns NULL with errno set. */
void *memory_file_map(int fd, int64_t offset, size_t bytes, void *private_over);
