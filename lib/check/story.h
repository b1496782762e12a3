/* Answers the questions of mpiexec and mpips: what is this thread waiting for? */
#pragma once

#include "lib/object/call.h"

extern const _Atomic uint32_t *story_question;
extern THREAD_LOCAL uint32_t story_answered;

void story_tell(void);

static inline void story_tell_if_asked(void)
{
    /* Only a hint: story_tell() reads it again. */
    if (unlikely(atomic_load_explicit(story_question, memory_order_relaxed) != story_answered))
        story_tell();
}

void story_start_listening(void);
