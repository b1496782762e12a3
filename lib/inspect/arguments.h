/* Reads a call's arguments by the names and kinds in the API table. They may not be valid. */
#pragma once

#include "lib/object/call.h"

#include <string.h>

/* How long its name is, without the "_c" of a large-count form. */
static inline int procedure_name_length(const struct procedure *procedure)
{
    return (int)(strlen(procedure->name) - (procedure->flags & PROCEDURE_LARGE ? strlen("_c") : 0));
}

/* Every call is asked dozens of questions about its procedure, so the answers are remembered by
 * the address of the question's words. Those must therefore be constant. Parameters are named in
 * lower case and procedures are not, so no words serve two questions. */
enum { RECENT_ANSWER_BITS = 12, RECENT_ANSWERS = 1 << RECENT_ANSWER_BITS };

extern HIDDEN struct recent_answer {
    const struct procedure *procedure;
    const char *words;
    int value;
} recent_answers[RECENT_ANSWERS];

typedef int procedure_question(const struct procedure *procedure, const char *words);

/* `recent` is where the answer was not. */
int procedure_ask(struct recent_answer *recent, const struct procedure *procedure,
                  const char *words, procedure_question *answer);

static inline int call_ask(const struct call *call, const char *words, procedure_question *answer)
{
    uint64_t key = ((uint64_t)(uintptr_t)call->procedure << 24) + (uintptr_t)words;
    struct recent_answer *recent =
        &recent_answers[key * 0x9e3779b97f4a7c15U >> (64 - RECENT_ANSWER_BITS)];
    if (likely(recent->procedure == call->procedure && recent->words == words))
        return recent->value;
    return procedure_ask(recent, call->procedure, words, answer);
}

int procedure_find(const struct procedure *procedure, const char *name);
int procedure_is(const struct procedure *procedure, const char *names);

/* The parameter's position, or -1. */
static inline int call_find(const struct call *call, const char *name)
{
    return call_ask(call, name, procedure_find);
}

static inline bool call_has(const struct call *call, const char *name)
{
    return call_find(call, name) >= 0;
}

/* These give 0 or NULL for a missing parameter, and the last two for a bad handle. */
int64_t call_number(const struct call *call, const char *name);
void *call_pointer(const struct call *call, const char *name);
struct datatype *call_datatype(const struct call *call, const char *name);
void *call_object(const struct call *call, enum object_kind kind);

/* Whether the name after "MPI_" is one of `names`, which are separated by spaces. A name that
 * ends in * is a prefix. */
static inline bool call_is(const struct call *call, const char *names)
{
    return call_ask(call, names, procedure_is);
}

/* For call_is(): what a program calls in a loop in order to wait. */
#define POLLING_CALLS                                                                              \
    "Test Testall Testany Testsome Iprobe Improbe Request_get_status* Parrived Win_test Win_sync"

/* For a call that has succeeded. */
bool call_has_polled_in_vain(const struct call *call);

/* What a one-sided operation touches at its target. */
int64_t call_target_bytes(const struct call *call);

/* A hash of the procedure and its first `count` arguments. */
uint64_t call_hash(const struct call *call, int count);

struct request_array {
    MPI_Request *handles;
    int count;
};

/* The requests that a call takes or makes. */
struct request_array call_requests(const struct call *call);

/* The handles are allocated, or NULL if there are none. */
struct request_array request_array_copy(struct request_array requests);

/* The communicator of the call, or of its window or file, or NULL. */
struct comm *call_comm(const struct call *call);
