/* The system calls that move a file's bytes, and what their errors mean in MPI. */
#pragma once

#include "lib/object/impl.h"

enum io_direction { DIRECTION_READ, DIRECTION_WRITE };

/* Moves all of the bytes, unless the file ends or *system_error gets an errno value. Returns how
 * many it moved. */
int64_t system_transfer(int fd, enum io_direction direction, char *data, int64_t bytes,
                        int64_t offset, int *system_error);

/* Gives the first `size` bytes of a file their storage. Returns an errno value, or 0. */
int system_reserve(int fd, int64_t size);

/* Describes an errno value as "cannot ACTION 'NAME': ...", and returns its error class.
 * 0 gives MPI_SUCCESS. */
int system_outcome(int system_error, const char *action, const char *name);
