#include "work.h"

void compute(int64_t rounds)
{
    static volatile uint64_t kept = 1;
    uint64_t value = kept;
    for (int64_t round = 0; round < rounds; round++)
        value = value * value + 1;
    kept = value;
}

void rewrite_lines(char *data, size_t bytes)
{
    volatile char *lines = data;
    for (size_t offset = 0; offset < bytes; offset += CACHE_LINE)
        lines[offset] = lines[offset];
}

void read_lines(const char *data, size_t bytes)
{
    const volatile char *lines = data;
    for (size_t offset = 0; offset < bytes; offset += CACHE_LINE)
        (void)lines[offset];
}
