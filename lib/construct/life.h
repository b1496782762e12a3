/* The beginning and end of a communicator, with all that the floors below keep in it. */
#pragma once

#include "lib/comm/comm.h"

/* Holds references of its own to the groups, of which the second may be NULL. The user gets the
 * result through comm_publish(), and the library frees it with object_release(). */
struct comm *comm_create(uint64_t context, struct group *group, struct group *remote_group);

/* Finishes a communicator for the user. It inherits the error handler of `parent`, if any. */
struct comm *comm_publish(struct comm *comm, const struct comm *parent);

/* A private duplicate, with no attributes or topology. Collective, though it sends nothing. */
struct comm *comm_dup_internal(struct comm *comm);

/* The body of MPI_Comm_free. The communicator lives on while operations refer to it. */
int comm_free(struct comm *comm);

/* MPI_COMM_WORLD and MPI_COMM_SELF. Freeing them runs their delete callbacks, and leaves them
 * usable. */
void comm_create_predefined(void);
int comm_free_predefined(void);
void comm_free_predefined_caches(void);
