#include "tools/mpiexec/image.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_SEGMENTS = 64, MOST_TAGS = 256 };

struct elf {
    int fd;
    ElfW(Phdr) segments[MOST_SEGMENTS];
    int segment_count;
};

/* Returns how many whole items there were. */
static int read_items(int fd, void *items, size_t item_bytes, size_t count, uint64_t offset)
{
    ssize_t bytes = pread(fd, items, item_bytes * count, (off_t)offset);
    return bytes < 0 ? 0 : (int)((size_t)bytes / item_bytes);
}

static char *read_string(int fd, uint64_t offset)
{
    char text[PATH_MAX];
    text[read_items(fd, text, 1, sizeof text - 1, offset)] = '\0';
    return copy_string(text);
}

static uint64_t file_offset(const struct elf *elf, uint64_t address)
{
    for (int i = 0; i < elf->segment_count; i++) {
        const ElfW(Phdr) *segment = &elf->segments[i];
        if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_filesz)
            return segment->p_offset + (address - segment->p_vaddr);
    }
    return 0;
}

static void read_dynamic_section(struct image *image, const struct elf *elf, uint64_t offset)
{
    ElfW(Dyn) tags[MOST_TAGS];
    int count = read_items(elf->fd, tags, sizeof *tags, MOST_TAGS, offset);
    uint64_t strings = 0;
    for (int i = 0; i < count && tags[i].d_tag != DT_NULL; i++)
        if (tags[i].d_tag == DT_STRTAB)
            strings = file_offset(elf, tags[i].d_un.d_ptr);
    for (int i = 0; i < count && tags[i].d_tag != DT_NULL; i++)
        if (tags[i].d_tag == DT_RUNPATH && !image->runpath)
            image->runpath = read_string(elf->fd, strings + tags[i].d_un.d_val);
}

static void read_elf(struct image *image, int fd, const ElfW(Ehdr) * header)
{
    struct elf elf = {.fd = fd};
    elf.segment_count = read_items(fd, elf.segments, sizeof *elf.segments,
                                   (size_t)min64(header->e_phnum, MOST_SEGMENTS), header->e_phoff);
    for (int i = 0; i < elf.segment_count; i++)
        if (elf.segments[i].p_type == PT_DYNAMIC)
            read_dynamic_section(image, &elf, elf.segments[i].p_offset);
}

void image_read(struct image *image, const char *path)
{
    *image = (struct image){0};
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    ElfW(Ehdr) header = {0};
    size_t bytes = (size_t)read_items(fd, &header, 1, sizeof header, 0);
    if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        image->is_plain_text = memcmp(header.e_ident, "#!", 2) != 0 && !memchr(&header, 0, bytes);
    else if (header.e_phentsize == sizeof(ElfW(Phdr)))
        read_elf(image, fd, &header);
    close(fd);
}

void image_free(struct image *image)
{
    free(image->runpath);
}
