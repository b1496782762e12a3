#include "shm/place.h"

#include <inttypes.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int claim_address(struct dl_phdr_info *module, size_t info_bytes, void *data)
{
    (void)info_bytes;
    struct code_address *code = data;
    uint64_t address = code->address - module->dlpi_addr;
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const Elf64_Phdr *part = &module->dlpi_phdr[i];
        if (part->p_type != PT_LOAD || address - part->p_vaddr >= part->p_memsz)
            continue;
        code->address = address;
        if (module->dlpi_name[0]) {
            snprintf(code->module, sizeof code->module, "%s", module->dlpi_name);
        } else {
            ssize_t length = readlink("/proc/self/exe", code->module, sizeof code->module - 1);
            code->module[max64(length, 0)] = '\0';
        }
        return true;
    }
    return false;
}

void code_address_find(struct code_address *code, const void *instruction)
{
    code->address = (uintptr_t)instruction;
    code->module[0] = '\0';
    dl_iterate_phdr(claim_address, code);
}

static int count_changes(struct dl_phdr_info *module, size_t info_bytes, void *count)
{
    (void)info_bytes;
    *(uint64_t *)count = module->dlpi_adds + module->dlpi_subs;
    return true;
}

uint64_t code_layout_version(void)
{
    uint64_t count = 0;
    dl_iterate_phdr(count_changes, &count);
    return count + 1;
}

size_t places_search(const struct place *places, size_t count, uint64_t address)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        if (places[middle].address < address)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static void look_up_functions(struct bytes symbols, struct bytes names, struct place *places,
                              size_t count)
{
    Elf64_Sym symbol;
    while (bytes_left(symbols) >= sizeof symbol) {
        memcpy(&symbol, bytes_take(&symbols, sizeof symbol).next, sizeof symbol);
        if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC)
            continue;
        for (size_t i = places_search(places, count, symbol.st_value);
             i < count && places[i].address - symbol.st_value < symbol.st_size; i++) {
            places[i].offset = places[i].address - symbol.st_value;
            snprintf(places[i].function, sizeof places[i].function, "%s",
                     bytes_string_at(names, symbol.st_name));
        }
    }
}

void places_look_up(const char *module, struct place *places, size_t count)
{
    struct elf_file file;
    if (!elf_open(&file, module))
        return;
    look_up_functions(elf_section(&file, ".dynsym"), elf_section(&file, ".dynstr"), places, count);
    look_up_functions(elf_section(&file, ".symtab"), elf_section(&file, ".strtab"), places, count);
    line_table_look_up(&file, places, count);
    elf_close(&file);
}

void place_describe(const struct place *place, const char *module, char text[PLACE_TEXT_BYTES])
{
    if (place->line)
        snprintf(text, PLACE_TEXT_BYTES, "%s:%d", place->file, place->line);
    else if (place->function[0])
        snprintf(text, PLACE_TEXT_BYTES, "%s+0x%" PRIx64, place->function, place->offset);
    else if (!module[0])
        snprintf(text, PLACE_TEXT_BYTES, "0x%" PRIx64 " (in no loaded library)", place->address);
    else
        snprintf(text, PLACE_TEXT_BYTES, "%.200s+0x%" PRIx64, basename(module), place->address);
}

void code_address_describe(const struct code_address *code, char text[PLACE_TEXT_BYTES])
{
    struct place place = {.address = code->address};
    places_look_up(code->module, &place, 1);
    place_describe(&place, code->module, text);
}
