/* What each fuzz target defines. libFuzzer calls it with one input at a time. */
#pragma once

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes);
