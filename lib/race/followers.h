/* An operation orders what comes after the call that tells the program of its completion, however
 * much sooner the library was done with it. A follower waits for that call. */
#pragma once

#include "lib/inspect/arguments.h"
#include "lib/p2p/request.h"
#include "shm/base/map.h"

/* The start of a block from allocate(), which is freed when there is no more to follow. */
struct follower {
    void (*started)(struct follower *follower); /* by MPI_Start; or NULL */
    void (*completed)(struct follower *follower);
    bool is_persistent;

    struct map_node node; /* by the request's address */
    uint32_t request;     /* its handle, or 0 */
    struct list link;     /* while it waits for the end of `call` */
    const struct call *call;
};

static inline bool procedure_is_persistent(const struct procedure *procedure)
{
    return strstr(procedure->name, "_init") != NULL;
}

/* Follows the request that the call makes, or else the call itself. */
void follow_call(struct follower *follower, const struct call *call);
void follow_request(struct follower *follower, struct request *request);

/* NULL if it has none. */
struct follower *follower_of(const struct request *request);

void followers_enter(const struct call *call);
void followers_leave(const struct call *call, bool succeeded);
