/* What one member of a communicator means to do in a collective call. */
#pragma once

#include "lib/check/amount.h"
#include "lib/check/visit.h"
#include "lib/comm/comm.h"
#include "lib/inspect/sides.h"

/* In the member's segment. */
struct intent {
    shm_offset site;
    char name[NAME_BYTES];
    char op[16];            /* empty if none applies */
    int32_t root;           /* a rank, or one of these: */
    bool is_root, is_aside; /* MPI_ROOT and MPI_PROC_NULL, whose values depend on the ABI */
    bool no_precede, no_succeed;
    int32_t send_count, receive_count; /* of amounts: 0, 1 for all peers alike, or one for each */
    struct amount amounts[];
};

/* 0 if an argument is bad. */
shm_offset intent_create(const struct visit *visit, const struct collective_form *form);
void intent_free(struct segment *segment, shm_offset intent);

/* The members are the local group and then the remote one. */
struct peer *comm_member(const struct comm *comm, int index);

static inline int comm_member_count(const struct comm *comm)
{
    return comm->size + (comm_is_inter(comm) ? comm->peer_count : 0);
}

/* Fails the job unless the members' intents agree. The first is this process's. */
void intents_compare(const struct comm *comm, enum flow flow, const shm_offset *intents);
