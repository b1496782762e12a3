/* Reads a call's arguments by the names and kinds in the API table. They may not be valid. */
#pragma once

#include "lib/api/call.h"

enum { MAX_PARAMETERS = 16 };

struct parameter {
    char kind[32], name[32];
    bool is_indirect; /* an output or an array */
};

/* A procedure's description, parsed. */
struct interface {
    const struct procedure *procedure;
    struct interface *next;
    char name[48]; /* without "MPI_" and "_c" */
    int count;
    struct parameter parameters[MAX_PARAMETERS];
    bool knows_form;
    const struct collective_form *form; /* see collective_form_of() */
};

struct interface *interface_of(const struct procedure *procedure);

/* The parameter's position, or -1. */
int call_find(const struct call *call, const char *name);

static inline bool call_has(const struct call *call, const char *name)
{
    return call_find(call, name) >= 0;
}

/* These give 0 or NULL for a missing parameter, and the last two for a bad handle. */
int64_t call_number(const struct call *call, const char *name);
void *call_pointer(const struct call *call, const char *name);
struct datatype *call_datatype(const struct call *call, const char *name);
void *call_object(const struct call *call, enum object_kind kind);

/* The kind of object that a parameter stands for, or OBJECT_NONE. */
enum object_kind parameter_object_kind(const struct parameter *parameter);

/* Whether the name after "MPI_" is one of `names`, which are separated by spaces. A name that
 * ends in * is a prefix. */
bool call_is(const struct call *call, const char *names);

struct request_array {
    MPI_Request *handles;
    int count;
};

/* The requests that a call takes or makes. */
struct request_array call_requests(const struct call *call);

/* The communicator of the call, or of its window or file, or NULL. */
struct comm *call_comm(const struct call *call);
