/* Finds the members of the structure that a buffer points to. */
#include "shm/base/map.h"
#include "shm/os/self.h"
#include "tools/checked/runtime.h"
#include "tools/checked/types.h"

#include <stdlib.h>

enum { ENCODING_COMPLEX = 3, ENCODING_FLOAT, ENCODING_SIGNED, ENCODING_UNSIGNED = 7 };

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

static bool is_structure(struct dwarf_entry type)
{
    return type.tag == TAG_STRUCTURE || type.tag == TAG_CLASS;
}

static struct member member_of(struct dwarf_entry element)
{
    struct member member = {.kind = MEMBER_ANYTHING, .element_bytes = type_bytes(element, 0)};
    int64_t encoding = dwarf_value(element, ATTRIBUTE_ENCODING).number;
    if (element.tag != TAG_BASE_TYPE || member.element_bytes <= 1)
        return member;
    member.type = dwarf_text(element, ATTRIBUTE_NAME);
    if (encoding == ENCODING_COMPLEX)
        member.element_bytes /= 2;
    if (encoding == ENCODING_COMPLEX || encoding == ENCODING_FLOAT)
        member.kind = MEMBER_REAL;
    if (encoding == ENCODING_SIGNED || encoding == ENCODING_UNSIGNED)
        member.kind = encoding == ENCODING_SIGNED ? MEMBER_SIGNED : MEMBER_UNSIGNED;
    return member;
}

static bool add_members(struct structure *structure, struct dwarf_entry type, int64_t offset);

static bool add_member(struct structure *structure, struct dwarf_entry entry, int64_t offset)
{
    struct dwarf_entry element = type_of(entry);
    int64_t bytes = type_bytes(element, 0);
    while (element.tag == TAG_ARRAY)
        element = type_of(element);
    int64_t step = type_bytes(element, 0);
    if (step == 0 || structure->count == MAX_MEMBERS)
        return false;
    if (!is_structure(element)) {
        struct member *member = &structure->members[structure->count++];
        *member = member_of(element);
        member->name = dwarf_text(entry, ATTRIBUTE_NAME);
        member->offset = offset;
        member->bytes = bytes;
        return true;
    }
    for (int64_t done = 0; done < bytes; done += step)
        if (!add_members(structure, element, offset + done))
            return false;
    return true;
}

/* Returns false for a structure that is too long, or has bit fields or a virtual base. */
static bool add_members(struct structure *structure, struct dwarf_entry type, int64_t offset)
{
    for (struct dwarf_walk walk = {type, 0}; dwarf_walk_next(&walk);) {
        struct dwarf_entry entry = walk.entry;
        bool is_static = dwarf_value(entry, ATTRIBUTE_DECLARATION).kind != VALUE_MISSING;
        if (walk.depth > 1 || is_static ||
            (entry.tag != TAG_MEMBER && entry.tag != TAG_INHERITANCE))
            continue;
        struct dwarf_value place = dwarf_value(entry, ATTRIBUTE_MEMBER_LOCATION);
        if (place.kind != VALUE_NUMBER || dwarf_value(entry, ATTRIBUTE_BIT_SIZE).number != 0 ||
            !add_member(structure, entry, offset + place.number))
            return false;
    }
    return true;
}

/* Writes the variable's name, if the expression is no more than `&name[...]` or `name + ...`. */
static bool read_variable_name(const char *expression, char *name, size_t room)
{
    expression += strspn(expression, "(& ");
    int length = (int)strspn(expression, NAME_CHARACTERS);
    snprintf(name, room, "%.*s", length, expression);
    int brackets = 0;
    for (const char *next = expression + length; *next && (brackets || *next != '+'); next++) {
        brackets += (*next == '[') - (*next == ']');
        if (brackets == 0 && !strchr("]) ", *next))
            return false;
    }
    return length > 0;
}

/* Counts the variables of that name down to a depth, and gives their type if they have only one. */
static int find_variables(struct dwarf_entry scope, int depth, const char *name,
                          struct dwarf_entry *type)
{
    int count = 0;
    for (struct dwarf_walk walk = {scope, 0}; dwarf_walk_next(&walk);) {
        bool is_variable = walk.entry.tag == TAG_VARIABLE || walk.entry.tag == TAG_PARAMETER;
        if (!is_variable || walk.depth > depth ||
            strcmp(dwarf_text(walk.entry, ATTRIBUTE_NAME), name) != 0)
            continue;
        struct dwarf_entry element = type_of(walk.entry);
        while (element.tag == TAG_POINTER || element.tag == TAG_ARRAY)
            element = type_of(element);
        *type = count++ == 0 || element.values == type->values ? element : (struct dwarf_entry){0};
    }
    return count;
}

/* Scopes are not followed, so a name counts only if all that bear it have the same type. */
static struct dwarf_entry type_declared(const struct declaration *declaration)
{
    struct dwarf_entry function = dwarf_function_of(declaration->code);
    struct dwarf_entry local = {0};
    struct dwarf_entry global = {0};
    char name[256];
    /* In C++ the declaration comes from a template, whose parameter has the very type. */
    if (find_variables(function, 1, "ringmpi_buffer", &local) ||
        !read_variable_name(declaration->expression, name, sizeof name))
        return local;
    bool is_local = find_variables(function, INT32_MAX, name, &local);
    bool is_global = find_variables(dwarf_root_of(function), 1, name, &global);
    if (is_local && is_global && local.values != global.values)
        return (struct dwarf_entry){0};
    return is_local ? local : global;
}

static struct structure *read_structure(struct dwarf_entry type)
{
    if (!is_structure(type) || type_bytes(type, 0) == 0)
        return NULL;
    struct structure *structure = allocate_zeroed(1, sizeof *structure);
    structure->bytes = type_bytes(type, 0);
    if (add_members(structure, type, 0))
        return structure;
    free(structure);
    return NULL;
}

static const struct structure *find_structure(const struct declaration *declaration)
{
    static struct map places;
    struct map_key key = number_key(mix64((uintptr_t)declaration->code) + modules_version());
    struct place {
        struct map_node node;
        struct structure *structure;
    } *place = MAP_ITEM(map_find(&places, key), struct place, node);
    if (!place) {
        place = allocate(sizeof *place);
        place->structure = read_structure(type_declared(declaration));
        map_insert(&places, &place->node, key);
    }
    return place->structure;
}

__attribute__((constructor)) static void offer_structures(void)
{
    shared.find_structure = find_structure;
}
