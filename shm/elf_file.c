#include "shm/elf_file.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct bytes bytes_take(struct bytes *bytes, uint64_t count)
{
    struct bytes front = *bytes;
    if (count < bytes_left(*bytes))
        front.end = front.next + count;
    bytes->next = front.end;
    return front;
}

uint64_t bytes_take_number(struct bytes *bytes, size_t width)
{
    struct bytes digits = bytes_take(bytes, width);
    uint64_t number = 0;
    while (digits.end > digits.next)
        number = number << 8 | *--digits.end;
    return number;
}

const char *bytes_take_string(struct bytes *bytes)
{
    const char *string = (const char *)bytes->next;
    size_t room = bytes_left(*bytes);
    size_t length = room ? strnlen(string, room) : 0;
    bytes_take(bytes, length + 1);
    return length < room ? string : "";
}

const char *bytes_string_at(struct bytes table, uint64_t offset)
{
    bytes_take(&table, offset);
    return bytes_take_string(&table);
}

bool elf_open(struct elf_file *file, const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    struct stat about;
    bool is_long_enough = fstat(fd, &about) == 0 && about.st_size > (off_t)sizeof(Elf64_Ehdr);
    const unsigned char *start =
        is_long_enough ? mmap(NULL, (size_t)about.st_size, PROT_READ, MAP_PRIVATE, fd, 0)
                       : MAP_FAILED;
    close(fd);
    if (start == MAP_FAILED)
        return false;
    file->whole = (struct bytes){start, start + about.st_size};
    if (memcmp(start, ELFMAG, SELFMAG) == 0 && start[EI_CLASS] == ELFCLASS64)
        return true;
    elf_close(file);
    return false;
}

void elf_close(struct elf_file *file)
{
    munmap((void *)file->whole.next, bytes_left(file->whole));
}

static struct bytes stretch_of(const struct elf_file *file, uint64_t offset, uint64_t count)
{
    struct bytes rest = file->whole;
    bytes_take(&rest, offset);
    return bytes_take(&rest, count);
}

static Elf64_Shdr section_header(const struct elf_file *file, size_t index)
{
    const Elf64_Ehdr *header = (const void *)file->whole.next;
    Elf64_Shdr section = {0};
    struct bytes bytes = stretch_of(file, header->e_shoff + index * sizeof section, sizeof section);
    memcpy(&section, bytes.next, bytes_left(bytes));
    return section;
}

struct bytes elf_section(const struct elf_file *file, const char *name)
{
    const Elf64_Ehdr *header = (const void *)file->whole.next;
    Elf64_Shdr name_table = section_header(file, header->e_shstrndx);
    struct bytes names = stretch_of(file, name_table.sh_offset, name_table.sh_size);
    for (size_t index = 0; index < header->e_shnum; index++) {
        Elf64_Shdr section = section_header(file, index);
        bool is_readable = section.sh_type != SHT_NOBITS && !(section.sh_flags & SHF_COMPRESSED);
        if (is_readable && strcmp(bytes_string_at(names, section.sh_name), name) == 0)
            return stretch_of(file, section.sh_offset, section.sh_size);
    }
    return stretch_of(file, 0, 0);
}
