/* musl-gcc takes its unwinder from a compiler for glibc, which finds the unwind tables through this
 * function of glibc's. */
#include <link.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifndef __GLIBC__

struct found_object {
    uint64_t flags;
    void *start, *end, *link_map, *unwind_table;
};

/* The address comes in `start`, which the unwinder does not read. */
static int find_unwind_table(struct dl_phdr_info *module, size_t info_bytes, void *data)
{
    (void)info_bytes;
    struct found_object *found = data;
    bool holds_address = false;
    found->unwind_table = NULL;
    for (const Elf64_Phdr *part = module->dlpi_phdr; part < module->dlpi_phdr + module->dlpi_phnum;
         part++) {
        uintptr_t start = module->dlpi_addr + part->p_vaddr;
        holds_address |= part->p_type == PT_LOAD && (uintptr_t)found->start - start < part->p_memsz;
        if (part->p_type == PT_GNU_EH_FRAME)
            found->unwind_table = (void *)start;
    }
    return holds_address && found->unwind_table;
}

int _dl_find_object(void *address, struct found_object *found);

int _dl_find_object(void *address, struct found_object *found)
{
    *found = (struct found_object){.start = address};
    return dl_iterate_phdr(find_unwind_table, found) ? 0 : -1;
}

#endif
