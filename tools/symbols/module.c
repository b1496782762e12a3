#include "tools/symbols/module.h"

#include "shm/base/map.h"
#include "tools/symbols/addr2line.h"
#include "tools/symbols/elf_symbols.h"
#include "tools/symbols/source_name.h"

#include <errno.h>
#include <stdlib.h>

struct module {
    struct map_node node;
    struct elf_file file;
    struct addr2line lines;
};

static struct map modules; /* by path */
static enum { ADVICE_NONE, ADVICE_DUE, ADVICE_GIVEN } advice;

static bool name_starts_with(const char *path, const char *prefix)
{
    return strncmp(basename(path), prefix, strlen(prefix)) == 0;
}

bool module_is_mpi(const char *path)
{
    return name_starts_with(path, "libmpi.so") || name_starts_with(path, "libmpi_") ||
           name_starts_with(path, "libmpich") || name_starts_with(path, "libmpifort");
}

bool module_is_libc(const char *path)
{
    return name_starts_with(path, "libc.so") || name_starts_with(path, "libpthread.so");
}

static struct module *module_at(const char *path)
{
    struct module *module = MAP_ITEM(map_find(&modules, text_key(path)), struct module, node);
    if (!module) {
        module = allocate_zeroed(1, sizeof *module);
        module->file = elf_open(path);
        map_insert(&modules, &module->node, text_key(copy_string(path)));
    }
    return module;
}

/* The C library's lines tell a user nothing, and take long to load where they are installed. */
static int look_up_lines(struct module *module, uint64_t address, struct frame *frames)
{
    const char *path = module->node.key.text;
    if (!module->file.start || module_is_libc(path))
        return 0;
    if (!module->lines.pid && !addr2line_start(&module->lines, path)) {
        if (errno == ENOENT && advice == ADVICE_NONE)
            advice = ADVICE_DUE;
        return 0;
    }
    return addr2line_ask(&module->lines, address, frames);
}

int module_look_up(const char *path, uint64_t address, struct frame frames[MAX_INLINED])
{
    struct module *module = module_at(path);
    int count = look_up_lines(module, address, frames);
    if (count == 0) {
        frames[count++] = (struct frame){.file = ""};
        frames[0].function = elf_function_at(module->file, address, &frames[0].offset);
    }
    for (int i = 0; i < count; i++) {
        frames[i].module = module->node.key.text;
        frames[i].address = address;
        frames[i].function = source_name_of(frames[i].function, frames[i].file);
    }
    return count;
}

void modules_release(void)
{
    for (int64_t i = 0; i < map_size(&modules); i++)
        addr2line_stop(&MAP_ITEM(map_at(&modules, i), struct module, node)->lines);
}

const char *modules_advice(void)
{
    if (advice != ADVICE_DUE)
        return "";
    advice = ADVICE_GIVEN;
    return "  For files and lines in place of offsets, install binutils, which has addr2line.\n";
}
