/* Finds the variables on the stack, in code that GCC built with a place of its own for each. */
#include "shm/base/map.h"
#include "shm/os/self.h"
#include "tools/checked/runtime.h"
#include "tools/checked/types.h"

struct local {
    struct local *next;
    struct dwarf_value location;
    struct dwarf_entry type;
    int64_t bytes; /* 0 if that is known only at run time */
    const char *name;
};

static struct local *read_locals(struct dwarf_entry function)
{
    if (!strstr(dwarf_text(dwarf_root_of(function), ATTRIBUTE_PRODUCER), "-fstack-reuse=none"))
        return NULL;
    struct local *locals = NULL;
    int nested_depth = INT32_MAX; /* of a function within this one, which has its own frame */
    for (struct dwarf_walk walk = {function, 0}; dwarf_walk_next(&walk);) {
        if (walk.depth > nested_depth)
            continue;
        struct dwarf_entry entry = walk.entry;
        nested_depth = entry.tag == TAG_FUNCTION ? walk.depth : INT32_MAX;
        struct dwarf_value location = dwarf_value(entry, ATTRIBUTE_LOCATION);
        if ((entry.tag != TAG_VARIABLE && entry.tag != TAG_PARAMETER) ||
            location.kind != VALUE_BLOCK)
            continue;
        struct local *local = allocate(sizeof *local);
        *local = (struct local){locals, location, type_of(entry), type_bytes(type_of(entry), 0),
                                dwarf_text(entry, ATTRIBUTE_NAME)};
        locals = local;
    }
    return locals;
}

static const struct local *locals_at(const void *code)
{
    static struct map places;
    struct map_key key = number_key(mix64((uintptr_t)code) + modules_version());
    struct place {
        struct map_node node;
        struct local *locals;
    } *place = MAP_ITEM(map_find(&places, key), struct place, node);
    if (!place) {
        place = allocate(sizeof *place);
        place->locals = read_locals(dwarf_function_of(code));
        map_insert(&places, &place->node, key);
    }
    return place->locals;
}

/* Arrays of variable length take turns in one place, so the one that reaches furthest stands. */
static bool find_local(uintptr_t address, const void *code, uintptr_t frame,
                       struct memory_object *variable)
{
    *variable = (struct memory_object){0};
    for (const struct local *local = locals_at(code); local; local = local->next) {
        int64_t place;
        if (!value_compute(local->location, frame, &place) || (uintptr_t)place > address)
            continue;
        uintptr_t start = (uintptr_t)place;
        size_t bytes = (size_t)(local->bytes ? local->bytes : type_bytes(local->type, frame));
        if (address - start < bytes && start + bytes <= frame &&
            start + bytes > variable->start + variable->bytes)
            *variable = (struct memory_object){start, bytes, STORAGE_VARIABLE, .name = local->name};
    }
    return variable->bytes > 0;
}

__attribute__((constructor)) static void offer_locals(void)
{
    shared.find_local = find_local;
}
