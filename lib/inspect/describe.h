/* Puts calls and the objects in them into words. */
#pragma once

#include "lib/inspect/text.h"
#include "lib/object/call.h"
#include "shm/job/diagnosis.h"

/* "count=1, datatype=MPI_INT, dest=1": the inputs that are not addresses. */
void describe_arguments(struct text *text, const struct call *call);

/* The communicator that has `context` as one of its channels, or NULL; and its name. */
const struct comm *comm_with_context(uint64_t context);
void describe_context(struct text *text, uint64_t context);

/* The name of a predefined operation, or "user-defined". */
const char *op_handle_name(uint32_t handle);
