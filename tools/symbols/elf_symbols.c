#include "tools/symbols/elf_symbols.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* SHF_COMPRESSED, which glibc 2.17 lacks. */
enum { SECTION_COMPRESSED = 1 << 11 };

struct elf_file elf_open(const char *path)
{
    struct stat about;
    if (stat(path, &about) != 0 || !S_ISREG(about.st_mode) ||
        about.st_size < (off_t)sizeof(Elf64_Ehdr))
        return (struct elf_file){0};
    size_t bytes = (size_t)about.st_size;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    char *start = mmap(NULL, bytes, PROT_READ, MAP_PRIVATE, fd, 0);
    if (fd >= 0)
        close(fd);
    if (start == MAP_FAILED)
        return (struct elf_file){0};
    if (memcmp(start, ELFMAG, SELFMAG) == 0 && start[EI_CLASS] == ELFCLASS64)
        return (struct elf_file){start, bytes};
    munmap(start, bytes);
    return (struct elf_file){0};
}

static bool read_at(struct elf_file file, uint64_t offset, void *copy, size_t bytes)
{
    if (offset > file.bytes || bytes > file.bytes - offset)
        return false;
    memcpy(copy, file.start + offset, bytes);
    return true;
}

static bool read_section(struct elf_file file, uint64_t index, Elf64_Shdr *section)
{
    Elf64_Ehdr header;
    return read_at(file, 0, &header, sizeof header) && index < header.e_shnum &&
           read_at(file, header.e_shoff + index * sizeof *section, section, sizeof *section);
}

static const char *string_at(struct elf_file file, uint64_t offset)
{
    bool is_whole = offset < file.bytes && memchr(file.start + offset, '\0', file.bytes - offset);
    return is_whole ? file.start + offset : "";
}

struct elf_file elf_section(struct elf_file file, const char *name)
{
    Elf64_Ehdr header;
    Elf64_Shdr names;
    if (!read_at(file, 0, &header, sizeof header) || !read_section(file, header.e_shstrndx, &names))
        return (struct elf_file){0};
    Elf64_Shdr section;
    for (uint64_t index = 0; read_section(file, index, &section); index++)
        if (strcmp(string_at(file, names.sh_offset + section.sh_name), name) == 0 &&
            !(section.sh_flags & SECTION_COMPRESSED) && section.sh_offset <= file.bytes &&
            section.sh_size <= file.bytes - section.sh_offset)
            return (struct elf_file){file.start + section.sh_offset, section.sh_size};
    return (struct elf_file){0};
}

static bool find_function(struct elf_file file, const Elf64_Shdr *table, uint64_t address,
                          Elf64_Sym *symbol)
{
    for (uint64_t at = 0;
         at < table->sh_size && read_at(file, table->sh_offset + at, symbol, sizeof *symbol);
         at += sizeof *symbol)
        if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
            address - symbol->st_value < symbol->st_size)
            return true;
    return false;
}

const char *elf_function_at(struct elf_file file, uint64_t address, uint64_t *offset)
{
    Elf64_Shdr table;
    for (uint64_t index = 0; read_section(file, index, &table); index++) {
        Elf64_Sym symbol;
        Elf64_Shdr names;
        if ((table.sh_type != SHT_SYMTAB && table.sh_type != SHT_DYNSYM) ||
            !find_function(file, &table, address, &symbol) ||
            !read_section(file, table.sh_link, &names))
            continue;
        *offset = address - symbol.st_value;
        return string_at(file, names.sh_offset + symbol.st_name);
    }
    return "";
}

void elf_for_each_variable(struct elf_file file,
                           void (*visit)(struct elf_symbol symbol, void *data), void *data)
{
    Elf64_Shdr table;
    for (uint64_t index = 0; read_section(file, index, &table); index++) {
        Elf64_Shdr names;
        if ((table.sh_type != SHT_SYMTAB && table.sh_type != SHT_DYNSYM) ||
            !read_section(file, table.sh_link, &names))
            continue;
        Elf64_Sym symbol;
        for (uint64_t at = 0;
             at < table.sh_size && read_at(file, table.sh_offset + at, &symbol, sizeof symbol);
             at += sizeof symbol) {
            const char *name = string_at(file, names.sh_offset + symbol.st_name);
            if (ELF64_ST_TYPE(symbol.st_info) == STT_OBJECT && symbol.st_shndx != SHN_UNDEF)
                visit((struct elf_symbol){symbol.st_value, symbol.st_size, name}, data);
        }
    }
}
