#include "lib/monitor/imports.h"

#include "shm/place.h"

#include <link.h>
#include <string.h>

/* 0 if the module has no such entry. */
static uintptr_t dynamic_entry(const struct dl_phdr_info *module, int64_t tag)
{
    for (int i = 0; i < module->dlpi_phnum; i++) {
        if (module->dlpi_phdr[i].p_type != PT_DYNAMIC)
            continue;
        const Elf64_Dyn *entry = (const void *)(module->dlpi_addr + module->dlpi_phdr[i].p_vaddr);
        for (; entry->d_tag != DT_NULL; entry++)
            if (entry->d_tag == tag)
                return entry->d_un.d_val;
    }
    return 0;
}

static bool has_symbol_with(const struct dl_phdr_info *module, const char *text)
{
    uintptr_t names = dynamic_entry(module, DT_STRTAB);
    if (!names)
        return false;
    /* The loader makes this address absolute only where it can write. */
    if (names < module->dlpi_addr)
        names += module->dlpi_addr;
    return memmem((const void *)names, dynamic_entry(module, DT_STRSZ), text, strlen(text));
}

static int names_session_init(struct dl_phdr_info *module, size_t info_bytes, void *unused)
{
    (void)info_bytes;
    (void)unused;
    bool is_mpi = strncmp(basename(module->dlpi_name), "libmpi", strlen("libmpi")) == 0;
    return !is_mpi && (has_symbol_with(module, "MPI_Session_init") ||
                       has_symbol_with(module, "mpi_session_init"));
}

bool program_may_start_sessions(void)
{
    static uint64_t searched_layout;
    static bool was_found;
    uint64_t layout = code_layout_version();
    if (layout != searched_layout)
        was_found = dl_iterate_phdr(names_session_init, NULL);
    searched_layout = layout;
    return was_found;
}
