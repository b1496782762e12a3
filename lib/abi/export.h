/* Symbols are hidden unless they are marked. */
#pragma once

#define EXPORT __attribute__((visibility("default")))
