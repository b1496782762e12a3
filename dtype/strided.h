/* The inner loop of packing: copying blocks of one size that lie at a stride on either side. */
#pragma once

#include <stdint.h>

void copy_strided(char *to, int64_t to_stride, const char *from, int64_t from_stride,
                  int64_t block_bytes, int64_t count);
