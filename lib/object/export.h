/* Symbols are hidden unless they are marked. */
#pragma once

#define EXPORT __attribute__((visibility("default")))

/* Another name for a function of this file. Weak, so that a profiler can define it itself. */
#define ALIAS(name, original)                                                                      \
    EXPORT __typeof__(original) name __attribute__((weak, alias(#original)))
