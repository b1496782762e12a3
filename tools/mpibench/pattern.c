#include "pattern.h"

#include <string.h>

enum { WORD = sizeof(uint64_t), PRIME_PERIOD = 65521 };

static uint64_t scramble(uint64_t value)
{
    value *= 0x9E3779B97F4A7C15U;
    return value ^ value >> 32;
}

struct pattern pattern_of(const struct bench *bench, int sender, int block)
{
    uint64_t key = scramble((uint64_t)bench->seed) + (uint64_t)sender;
    return (struct pattern){scramble(scramble(key) + (uint64_t)block)};
}

void pattern_fill(struct pattern pattern, char *data, size_t bytes)
{
    size_t whole = bytes / WORD * WORD;
    for (size_t offset = 0; offset < whole; offset += WORD) {
        uint64_t word = scramble(pattern.key + offset);
        memcpy(data + offset, &word, WORD);
    }
    uint64_t last = scramble(pattern.key + whole);
    memcpy(data + whole, &last, bytes - whole);
}

bool pattern_is_in(struct pattern pattern, const char *data, size_t bytes)
{
    size_t whole = bytes / WORD * WORD;
    for (size_t offset = 0; offset < whole; offset += WORD) {
        uint64_t word = scramble(pattern.key + offset);
        if (memcmp(data + offset, &word, WORD) != 0)
            return false;
    }
    uint64_t last = scramble(pattern.key + whole);
    return memcmp(data + whole, &last, bytes - whole) == 0;
}

static double vector_at(const struct bench *bench, size_t index)
{
    return (int)((index + (size_t)bench->seed) % PRIME_PERIOD) + 1;
}

void multiples_fill(const struct bench *bench, double factor, void *data, size_t bytes)
{
    for (size_t i = 0; i < bytes / sizeof(double); i++)
        ((double *)data)[i] = factor * vector_at(bench, i);
}

bool multiples_are_in(const struct bench *bench, double factor, const void *data, size_t bytes)
{
    for (size_t i = 0; i < bytes / sizeof(double); i++)
        if (((const double *)data)[i] != factor * vector_at(bench, i))
            return false;
    return true;
}
