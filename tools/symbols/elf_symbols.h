/* Reads the symbol tables of an executable or library, which may be damaged. */
#pragma once

#include "shm/base/base.h"

struct elf_file {
    const char *start; /* NULL if it is no ELF file that can be read */
    size_t bytes;
};

/* The file stays mapped for good. */
struct elf_file elf_open(const char *path);

/* The bytes of a section, or none if it is missing or compressed. */
struct elf_file elf_section(struct elf_file file, const char *name);

/* The symbol of the function that holds the address, or an empty string. */
const char *elf_function_at(struct elf_file file, uint64_t address, uint64_t *offset);

struct elf_symbol {
    uint64_t address, bytes;
    const char *name;
};

/* Visits the global and static variables that the file defines. */
void elf_for_each_variable(struct elf_file file,
                           void (*visit)(struct elf_symbol symbol, void *data), void *data);
