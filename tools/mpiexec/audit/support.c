/* The little of libc that the audit module needs. */
#include "tools/mpiexec/audit/audit.h"
#include "tools/mpiexec/audit/kernel.h"

#include <fcntl.h>
#include <stdint.h>
#include <unistd.h>

enum { MOST_LINKS = 16, EXIT_CANNOT_EXECUTE = 126 };

void line_add_part(struct line *line, const char *text, size_t length)
{
    for (size_t i = 0; i < length && text[i] && line->length < sizeof line->text - 1; i++)
        line->text[line->length++] = text[i];
    line->text[line->length] = '\0';
}

void line_add(struct line *line, const char *text)
{
    line_add_part(line, text, SIZE_MAX);
}

void line_start(struct line *line, const char *text)
{
    line->length = 0;
    line_add(line, text);
}

bool file_exists(const char *path)
{
    return kernel_call(SYS_faccessat, AT_FDCWD, (long)path, R_OK, 0) == 0;
}

void file_final_name(const char *path, struct line *name)
{
    static struct line current;
    static char target[PATH_BYTES];
    line_start(&current, path);
    for (int i = 0; i < MOST_LINKS; i++) {
        long length =
            kernel_call(SYS_readlinkat, AT_FDCWD, (long)current.text, (long)target, sizeof target);
        if (length <= 0)
            break;
        current.length = *target == '/' ? 0 : (size_t)(file_name_of(current.text) - current.text);
        line_add_part(&current, target, (size_t)length);
    }
    line_start(name, file_name_of(current.text));
}

static uintptr_t dynamic_entry(const struct link_map *object, long tag)
{
    for (const ElfW(Dyn) *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The loader has relocated the entry, unless the section is read-only, as in the vDSO. */
static const char *strings_of(const struct link_map *object)
{
    uintptr_t address = dynamic_entry(object, DT_STRTAB);
    return (const char *)(address < object->l_addr ? object->l_addr + address : address);
}

const char *object_soname(const struct link_map *object)
{
    uintptr_t offset = dynamic_entry(object, DT_SONAME);
    return offset ? strings_of(object) + offset : NULL;
}

bool object_needs(const struct link_map *object, bool (*is_wanted)(const char *library))
{
    const char *strings = strings_of(object);
    for (const ElfW(Dyn) *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED && is_wanted(strings + entry->d_un.d_val))
            return true;
    return false;
}

bool object_mentions(const struct link_map *object, const char *prefix)
{
    const char *strings = strings_of(object);
    size_t size = dynamic_entry(object, DT_STRSZ);
    for (size_t i = 1; i < size; i++)
        if (!strings[i - 1] && after_prefix(strings + i, prefix))
            return true;
    return false;
}

void stop(const char *before, const char *path, const char *after)
{
    static struct line message;
    line_start(&message, before);
    line_add(&message, path);
    line_add(&message, after);
    kernel_call(SYS_write, STDERR_FILENO, (long)message.text, (long)message.length, 0);
    for (;;)
        kernel_call(SYS_exit_group, EXIT_CANNOT_EXECUTE, 0, 0, 0);
}
