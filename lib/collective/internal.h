/* Collectives on plain bytes, for the library's own use. The checker and traces never see them.
 *
 * They take their turn among the user's collectives of the same form, so every member must
 * call them in the same order. On an intercommunicator they mean what the standard's do: data
 * comes from the remote group, and a root is MPI_ROOT, MPI_PROC_NULL or a remote rank. */
#pragma once

#include "lib/comm/comm.h"
#include "lib/p2p/request.h"

void comm_barrier(struct comm *comm);
void comm_bcast(struct comm *comm, void *data, int64_t bytes, int root);

/* `bytes` is the size of one block. `mine` must not lie in `all`. */
void comm_allgather(struct comm *comm, const void *mine, void *all, int64_t bytes);
void comm_alltoall(struct comm *comm, const void *send, void *receive, int64_t bytes);

/* The arrays give the size of each peer's block, and blocks follow each other with no gaps. */
void comm_alltoallv(struct comm *comm, const void *send, const int64_t *send_bytes, void *receive,
                    const int64_t *receive_bytes);

int64_t comm_max(struct comm *comm, int64_t value);
int64_t comm_sum(struct comm *comm, int64_t value);

/* These return an ordinary request, which holds the communicator and may be complete already. If
 * it is not, the caller may set its `notify`. End it with request_finish() or request_abandon(). */
struct request *comm_ibarrier(struct comm *comm);
struct request *comm_iallgather(struct comm *comm, const void *mine, void *all, int64_t bytes);
