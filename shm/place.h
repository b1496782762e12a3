/* Turns addresses in a program into places that a reader knows. Nothing here allocates. */
#pragma once

#include "shm/elf_file.h"

enum { MODULE_PATH_BYTES = 512, PLACE_TEXT_BYTES = 256 };

/* An instruction, in a form that means the same to every process. */
struct code_address {
    uint64_t address;               /* as the linker saw it */
    char module[MODULE_PATH_BYTES]; /* the executable or library, or empty */
};

void code_address_find(struct code_address *code, const void *instruction);

/* Never 0. It changes when a library is loaded or unloaded, and addresses may change meaning. */
uint64_t code_layout_version(void);

struct place {
    uint64_t address;
    uint64_t offset;    /* from the function's start */
    int line;           /* 0 without debug information */
    char function[232]; /* empty without symbols */
    char file[96];
};

/* The places must be zero but for their addresses, and sorted by them. */
void places_look_up(const char *module, struct place *places, size_t count);

/* Writes "FILE:LINE", or else "FUNCTION+0xOFFSET", or else "MODULE+0xADDRESS". */
void place_describe(const struct place *place, const char *module, char text[PLACE_TEXT_BYTES]);

/* Both of the above, for one address. */
void code_address_describe(const struct code_address *code, char text[PLACE_TEXT_BYTES]);

/* The index of the first place at or after `address`. */
size_t places_search(const struct place *places, size_t count, uint64_t address);

/* The part of places_look_up() that finds files and lines. */
void line_table_look_up(const struct elf_file *file, struct place *places, size_t count);
