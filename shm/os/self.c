#include "shm/os/self.h"

#include "shm/os/kernel_file.h"
#include "shm/os/linux.h"

#include <errno.h>
#include <link.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

const char *program_path(void)
{
    return program_invocation_name;
}

const char *program_name(void)
{
    return program_invocation_short_name;
}

size_t program_command_line(char *text, size_t capacity)
{
    return kernel_text(text, capacity, "/proc/self/cmdline");
}

bool program_dies_with_parent(void)
{
    int signal = 0;
    prctl(PR_GET_PDEATHSIG, &signal);
    return signal == SIGKILL;
}

bool random_fill(void *data, size_t bytes)
{
    if (UNINTERRUPTED(syscall(CALL_GETRANDOM, data, bytes, 0)) >= 0)
        return true;
    /* Old kernels and strict sandboxes lack the call. */
    int device = open("/dev/urandom", O_RDONLY | O_CLOEXEC);
    if (device < 0)
        return false;
    bool is_filled = UNINTERRUPTED(read(device, data, bytes)) == (ssize_t)bytes;
    close(device);
    return is_filled;
}

struct address_search {
    uint64_t address;
    const char *path; /* empty for the executable */
};

static int claim_address(struct dl_phdr_info *module, size_t info_bytes, void *data)
{
    (void)info_bytes;
    struct address_search *search = data;
    uint64_t address = search->address - module->dlpi_addr;
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const Elf64_Phdr *part = &module->dlpi_phdr[i];
        if (part->p_type == PT_LOAD && address - part->p_vaddr < part->p_memsz) {
            *search = (struct address_search){address, module->dlpi_name};
            return true;
        }
    }
    return false;
}

uint64_t module_find(const void *address, char *path, size_t capacity)
{
    struct address_search search = {(uintptr_t)address, ""};
    if (dl_iterate_phdr(claim_address, &search) && !search.path[0])
        path[max64(readlink("/proc/self/exe", path, capacity - 1), 0)] = '\0';
    else
        snprintf(path, capacity, "%s", search.path);
    return search.address;
}

static int count_changes(struct dl_phdr_info *module, size_t info_bytes, void *count)
{
    (void)info_bytes;
    *(uint64_t *)count = module->dlpi_adds + module->dlpi_subs;
    return true;
}

uint64_t modules_version(void)
{
    uint64_t count = 0;
    dl_iterate_phdr(count_changes, &count);
    return count + 1;
}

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

struct name_search {
    const char *text, *ignored;
};

static int mentions(struct dl_phdr_info *module, size_t info_bytes, void *data)
{
    (void)info_bytes;
    const struct name_search *search = data;
    uintptr_t names = dynamic_entry(module, DT_STRTAB);
    if (!names || !strncmp(basename(module->dlpi_name), search->ignored, strlen(search->ignored)))
        return false;
    /* The loader makes this address absolute only where it can write. */
    if (names < module->dlpi_addr)
        names += module->dlpi_addr;
    size_t bytes = dynamic_entry(module, DT_STRSZ);
    return memmem((const void *)names, bytes, search->text, strlen(search->text)) != NULL;
}

bool modules_mention(const char *text, const char *ignored)
{
    return dl_iterate_phdr(mentions, &(struct name_search){text, ignored});
}
