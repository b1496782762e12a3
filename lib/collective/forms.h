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
    int impl_##blocking##_init(LIST_OF parameters, struct info *info, struct request **request)    \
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
#define SIDE(...) (&(const struct side){__VA_ARGS__})
#define SENT_REGULAR SIDE(sendbuf, sendtype, .count = sendcount)
#define RECEIVED_REGULAR SIDE(recvbuf, recvtype, .count = recvcount)
#define SENT_VARYING(displs) SIDE(sendbuf, sendtype, .counts = sendcounts, .displacements = displs)
#define RECEIVED_VARYING(displs)                                                                   \
    SIDE(recvbuf, recvtype, .counts = recvcounts, .displacements = displs)
#define SENT_MIXED(displs)                                                                         \
    SIDE(sendbuf, .counts = sendcounts, .displacements = displs, .is_mixed = true,                 \
         .datatypes = sendtypes)
#define RECEIVED_MIXED(displs)                                                                     \
    SIDE(recvbuf, .counts = recvcounts, .displacements = displs, .is_mixed = true,                 \
         .datatypes = recvtypes)
