/* Every collective has three forms with nearly the same parameters. These macros spell them once.
 */
#pragma once

#include "lib/collective/arguments.h"

#define LIST_OF(...) __VA_ARGS__

/* Defines impl_NAME(), impl_iNAME() and impl_NAME_init(). They evaluate `call`, in which `form`
 * tells them apart. No hint in `info` means anything to us. */
#define DEFINE_FORMS(blocking, nonblocking, parameters, call)                                      \
    int impl_##blocking(LIST_OF parameters)                                                        \
    {                                                                                              \
        struct form form = BLOCKING;                                                               \
        return call;                                                                               \
    }                                                                                              \
    int impl_##nonblocking(LIST_OF parameters, struct request **request)                           \
    {                                                                                              \
        struct form form = NONBLOCKING(request);                                                   \
        return call;                                                                               \
    }                                                                                              \
    COLD int impl_##blocking##_init(LIST_OF parameters, struct info *info,                         \
                                    struct request **request)                                      \
    {                                                                                              \
        (void)info;                                                                                \
        struct form form = PERSISTENT(request);                                                    \
        return call;                                                                               \
    }

/* The parameters that describe one side of a call, in its plain, v and w forms. */
#define SEND_REGULAR const void *sendbuf, int64_t sendcount, struct datatype *sendtype
#define RECEIVE_REGULAR void *recvbuf, int64_t recvcount, struct datatype *recvtype
#define SEND_VARYING(displs)                                                                       \
    const void *sendbuf, struct numbers sendcounts, struct numbers displs, struct datatype *sendtype
#define RECEIVE_VARYING(displs)                                                                    \
    void *recvbuf, struct numbers recvcounts, struct numbers displs, struct datatype *recvtype
#define SEND_MIXED(array)                                                                          \
    const void *sendbuf, struct numbers sendcounts, array sdispls, const MPI_Datatype *sendtypes
#define RECEIVE_MIXED(array)                                                                       \
    void *recvbuf, struct numbers recvcounts, array rdispls, const MPI_Datatype *recvtypes

/* Those parameters as a struct side. */
#define SENT(...) (&(const struct side){&send_names, sendbuf, __VA_ARGS__})
#define RECEIVED(...) (&(const struct side){&receive_names, recvbuf, __VA_ARGS__})
#define LISTED(lengths, starts) .is_listed = true, .counts = (lengths), .displacements = (starts)
#define MIXED(types) .is_mixed = true, .datatypes = (types)
#define SENT_REGULAR SENT(sendtype, .count = sendcount)
#define RECEIVED_REGULAR RECEIVED(recvtype, .count = recvcount)
#define SENT_VARYING(displs) SENT(sendtype, LISTED(sendcounts, displs))
#define RECEIVED_VARYING(displs) RECEIVED(recvtype, LISTED(recvcounts, displs))
#define SENT_MIXED(displs) SENT(LISTED(sendcounts, displs), MIXED(sendtypes))
#define RECEIVED_MIXED(displs) RECEIVED(LISTED(recvcounts, displs), MIXED(recvtypes))
