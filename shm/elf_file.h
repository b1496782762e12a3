/* Reads an executable or library without allocating, so that a crashing process can do it. */
#pragma once

#include "shm/base/base.h"

/* A stretch of a file that is read from the front. Reading past its end gives zeros. */
struct bytes {
    const unsigned char *next, *end;
};

struct elf_file {
    struct bytes whole;
};

bool elf_open(struct elf_file *file, const char *path);
void elf_close(struct elf_file *file);

/* Empty if the section is missing or compressed. */
struct bytes elf_section(const struct elf_file *file, const char *name);

static inline size_t bytes_left(struct bytes bytes)
{
    return (size_t)(bytes.end - bytes.next);
}

/* Splits off the next `count` bytes, or all that are left. */
struct bytes bytes_take(struct bytes *bytes, uint64_t count);

/* A little-endian number of up to eight bytes. */
uint64_t bytes_take_number(struct bytes *bytes, size_t width);

/* Never NULL. */
const char *bytes_take_string(struct bytes *bytes);
const char *bytes_string_at(struct bytes table, uint64_t offset);
