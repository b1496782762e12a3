#include "tools/checked/globals.h"

#include "shm/base/map.h"
#include "shm/os/self.h"
#include "tools/symbols/elf_symbols.h"

#include <limits.h>

struct variable {
    struct map_node node; /* by the address that the linker gave it */
    struct elf_symbol symbol;
};

/* Of names for one address, the largest stands. */
static void add_variable(struct elf_symbol symbol, void *variables)
{
    struct map_key key = number_key(symbol.address);
    struct variable *variable = MAP_ITEM(map_find(variables, key), struct variable, node);
    if (!variable) {
        variable = allocate_zeroed(1, sizeof *variable);
        map_insert(variables, &variable->node, key);
    }
    if (symbol.bytes > variable->symbol.bytes)
        variable->symbol = symbol;
}

static const struct map *variables_of(const char *path)
{
    static struct map modules;
    struct module {
        struct map_node node;
        struct map variables;
    } *module = MAP_ITEM(map_find(&modules, text_key(path)), struct module, node);
    if (!module) {
        module = allocate_zeroed(1, sizeof *module);
        map_insert(&modules, &module->node, text_key(copy_string(path)));
        elf_for_each_variable(elf_open(path), add_variable, &module->variables);
    }
    return &module->variables;
}

bool globals_find(uintptr_t address, struct memory_object *variable)
{
    char path[PATH_MAX];
    uint64_t linked = module_find((const void *)address, path, sizeof path);
    struct map_node *node = path[0] ? map_floor(variables_of(path), number_key(linked)) : NULL;
    if (!node)
        return false;
    struct elf_symbol symbol = MAP_ITEM(node, struct variable, node)->symbol;
    *variable = (struct memory_object){address - (linked - symbol.address), symbol.bytes,
                                       STORAGE_VARIABLE, .name = symbol.name};
    return linked - symbol.address < symbol.bytes;
}
