/* The three forms of a handle: the 32 bits that the library works with, the value in C, and the
 * integer in Fortran.
 *
 * In the standard ABI they are one number. In Open MPI's, a predefined handle is an address in C,
 * and counts from 0 for each kind in Fortran. Programs take a negative integer for "none" where
 * their own MPI gives none such: for any kind in Open MPI's ABI, and for files in MPICH's. */
#pragma once

#include "mpi_definitions.h"
#include "shm/base/base.h"

#include <string.h>

/* X(kind, struct name, handle type, null handle) */
#define OBJECT_KINDS(X)                                                                            \
    X(OBJECT_COMM, comm, MPI_Comm, MPI_COMM_NULL)                                                  \
    X(OBJECT_GROUP, group, MPI_Group, MPI_GROUP_NULL)                                              \
    X(OBJECT_DATATYPE, datatype, MPI_Datatype, MPI_DATATYPE_NULL)                                  \
    X(OBJECT_OP, op, MPI_Op, MPI_OP_NULL)                                                          \
    X(OBJECT_INFO, info, MPI_Info, MPI_INFO_NULL)                                                  \
    X(OBJECT_ERRHANDLER, errhandler, MPI_Errhandler, MPI_ERRHANDLER_NULL)                          \
    X(OBJECT_REQUEST, request, MPI_Request, MPI_REQUEST_NULL)                                      \
    X(OBJECT_WIN, win, MPI_Win, MPI_WIN_NULL)                                                      \
    X(OBJECT_FILE, file, MPI_File, MPI_FILE_NULL)                                                  \
    X(OBJECT_SESSION, session, MPI_Session, MPI_SESSION_NULL)                                      \
    X(OBJECT_MESSAGE, message, MPI_Message, MPI_MESSAGE_NULL)

#define OBJECT_ENUMERATOR(kind, name, type, null) kind,
enum object_kind { OBJECT_NONE, OBJECT_KINDS(OBJECT_ENUMERATOR) OBJECT_KIND_COUNT };

enum { HANDLE_SLOT_BITS = 10, PREDEFINED_SLOTS = 1 << HANDLE_SLOT_BITS };

/* The top bits of a user's handle. MPICH's predefined ones leave only the highest value free. No
 * exported object lies that high in the first 4 GiB, where a program's data ends below 2 GiB. */
#ifdef MPI_ABI_VERSION
#define HANDLE_USER_BITS 0x40000000U
#else
#define HANDLE_USER_BITS 0xC0000000U
#endif
#define HANDLE_SIGN_BIT 0x80000000U

#define HANDLE_BITS(handle) handle_from_c((intptr_t)(handle))

#ifdef RINGMPI_OPENMPI_ABI

/* A program may hold its own copy of an exported object, so the addresses are known only at load
 * time. They are looked up and never followed, and a wild handle is an error, not a crash. */
extern HIDDEN struct address_bucket {
    intptr_t address;
    uint32_t bits; /* 0 in an empty bucket */
    uint32_t kind; /* with `object`, what the handle table has for `bits` */
    struct object *object;
} address_buckets[PREDEFINED_SLOTS];

extern HIDDEN const void *const predefined_addresses[PREDEFINED_SLOTS];

#define PREDEFINED_BITS(kind, number) ((number)*OBJECT_KIND_COUNT + (kind))

/* The objects are at least 256 bytes apart, so neighbours never collide. */
static inline size_t first_bucket_of(intptr_t address)
{
    return (size_t)address / 256 % PREDEFINED_SLOTS;
}

static inline struct address_bucket *address_bucket(intptr_t address)
{
    size_t index = first_bucket_of(address);
    while (address_buckets[index].address != address && address_buckets[index].bits)
        index = (index + 1) % PREDEFINED_SLOTS;
    return &address_buckets[index];
}

static inline uint32_t handle_from_c(intptr_t handle)
{
    bool is_users = (uintptr_t)handle - HANDLE_USER_BITS <= ~HANDLE_USER_BITS;
    return is_users ? (uint32_t)handle : address_bucket(handle)->bits;
}

static inline intptr_t handle_for_c(uint32_t bits)
{
    return bits < PREDEFINED_SLOTS ? (intptr_t)predefined_addresses[bits] : (intptr_t)bits;
}

static inline uint32_t handle_from_fortran(enum object_kind kind, MPI_Fint number)
{
    if (number >= 0 && number < PREDEFINED_SLOTS / OBJECT_KIND_COUNT)
        return PREDEFINED_BITS(kind, number);
    uint32_t bits = (uint32_t)number ^ HANDLE_SIGN_BIT;
    return bits >= HANDLE_USER_BITS ? bits : 0;
}

static inline MPI_Fint handle_for_fortran(enum object_kind kind, uint32_t bits)
{
    (void)kind;
    if (bits >= HANDLE_USER_BITS)
        return (MPI_Fint)(bits ^ HANDLE_SIGN_BIT);
    return bits && bits < PREDEFINED_SLOTS ? (MPI_Fint)bits / OBJECT_KIND_COUNT : -1;
}

#else

static inline uint32_t handle_from_c(intptr_t handle)
{
    return (uint32_t)handle;
}

static inline intptr_t handle_for_c(uint32_t bits)
{
    return (int32_t)bits;
}

/* MPICH's null file is 0 in both languages. */
static inline uint32_t handle_from_fortran(enum object_kind kind, MPI_Fint number)
{
    bool changes_sign = kind == OBJECT_FILE && number != 0;
    return (uint32_t)number ^ (changes_sign ? HANDLE_USER_BITS & HANDLE_SIGN_BIT : 0);
}

static inline MPI_Fint handle_for_fortran(enum object_kind kind, uint32_t bits)
{
    return (MPI_Fint)handle_from_fortran(kind, (MPI_Fint)bits);
}

#endif

/* For a callback that takes a pointer to a handle. Fortran reads the low half. */
static inline intptr_t handle_for_callback(enum object_kind kind, uint32_t bits, bool is_fortran)
{
    return is_fortran ? handle_for_fortran(kind, bits) : handle_for_c(bits);
}

/* Reads a C handle of any kind. A file's may be wider than the others, by bits that do not count.
 */
static inline uint32_t handle_at(const void *address)
{
    MPI_Comm handle;
    memcpy(&handle, address, sizeof handle);
    return HANDLE_BITS(handle);
}
