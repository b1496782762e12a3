/* Which choices an event depends on, whatever is buffered.
 *
 * Each rank counts the choices whose results its program has seen, and a vector holds the highest
 * such count of each rank that has had an effect. A dependence that goes unnoticed, such as one
 * through a window or a file, costs a run that finds its option impossible, and loses no outcome.
 */
#pragma once

#include "lib/process/runtime.h"

typedef uint32_t cause_count;

/* Those of what this rank does next. */
extern cause_count *own_causes;

static inline size_t causes_bytes(void)
{
    return (size_t)runtime.size * sizeof(cause_count);
}

/* `more` may be NULL. */
static inline void causes_join(cause_count *causes, const cause_count *more)
{
    for (int rank = 0; more && rank < runtime.size; rank++)
        causes[rank] = causes[rank] > more[rank] ? causes[rank] : more[rank];
}

/* The program now sees the result of a choice, or of a synchronous send. Returns the number of
 * that. */
static inline cause_count causes_count_choice(void)
{
    return ++own_causes[runtime.rank];
}

/* Whether they include this rank's choice of that number. NULL includes none. */
static inline bool causes_include(const cause_count *causes, cause_count number)
{
    return causes && causes[runtime.rank] >= number;
}
