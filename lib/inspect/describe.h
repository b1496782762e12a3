/* Puts calls and the objects in them into words. */
#pragma once

#include "lib/inspect/text.h"
#include "lib/object/call.h"
#include "shm/job/diagnosis.h"

struct peer;

/* "count=1, datatype=MPI_INT, dest=1": the inputs that are not addresses. */
void describe_arguments(struct text *text, const struct call *call);

void describe_comm(struct text *text, const struct comm *comm);

/* The communicator that has `context` as one of its channels. */
void describe_context(struct text *text, uint64_t context);

/* "rank 3", by its rank in its own world. */
void describe_peer(struct text *text, const struct peer *peer);

/* The name of a predefined operation, or "user-defined". */
const char *op_handle_name(uint32_t handle);
