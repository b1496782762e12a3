#include "tools/checked/types.h"

#include <string.h>

enum { OPERATION_LOAD = 0x06, OPERATION_FRAME_OFFSET = 0x91 };

static bool is_alias(enum dwarf_tag tag)
{
    return tag == TAG_TYPEDEF || tag == TAG_CONST || tag == TAG_VOLATILE || tag == TAG_RESTRICT;
}

struct dwarf_entry type_of(struct dwarf_entry entry)
{
    do
        entry = dwarf_follow(entry, ATTRIBUTE_TYPE);
    while (is_alias(entry.tag));
    return entry;
}

bool value_compute(struct dwarf_value value, uintptr_t frame, int64_t *result)
{
    *result = value.number;
    if (value.kind != VALUE_BLOCK)
        return value.kind == VALUE_NUMBER;
    struct dwarf_bytes code = value.bytes;
    if (!frame || dwarf_read_fixed(&code, 1) != OPERATION_FRAME_OFFSET)
        return false;
    *result = (int64_t)frame + dwarf_read_leb128(&code, true);
    if (code.next == code.end)
        return true;
    if (dwarf_read_fixed(&code, 1) != OPERATION_LOAD || code.next != code.end)
        return false;
    memcpy(result, (const void *)(uintptr_t)*result, sizeof *result);
    return true;
}

static int64_t length_of(struct dwarf_entry range, uintptr_t frame)
{
    int64_t length;
    if (value_compute(dwarf_value(range, ATTRIBUTE_COUNT), frame, &length))
        return length;
    struct dwarf_value first = dwarf_value(range, ATTRIBUTE_LOWER_BOUND);
    if (first.kind == VALUE_MISSING) {
        bool is_fortran = strstr(dwarf_text(dwarf_root_of(range), ATTRIBUTE_PRODUCER), "Fortran");
        first = (struct dwarf_value){VALUE_NUMBER, .number = is_fortran};
    }
    int64_t lower;
    int64_t upper;
    if (!value_compute(first, frame, &lower) ||
        !value_compute(dwarf_value(range, ATTRIBUTE_UPPER_BOUND), frame, &upper))
        return 0;
    return (int64_t)((uint64_t)upper - (uint64_t)lower + 1);
}

int64_t type_bytes(struct dwarf_entry type, uintptr_t frame)
{
    int64_t bytes;
    if (type.tag == TAG_POINTER)
        return sizeof(void *);
    if (type.tag != TAG_ARRAY)
        return value_compute(dwarf_value(type, ATTRIBUTE_BYTE_SIZE), frame, &bytes) ? bytes : 0;
    /* Such a variable is only a descriptor. */
    if (dwarf_value(type, ATTRIBUTE_DATA_LOCATION).kind != VALUE_MISSING)
        return 0;
    bytes = type_bytes(type_of(type), frame);
    for (struct dwarf_walk walk = {type, 0}; dwarf_walk_next(&walk);)
        if (walk.entry.tag == TAG_SUBRANGE &&
            __builtin_mul_overflow(bytes, length_of(walk.entry, frame), &bytes))
            return 0;
    return max64(bytes, 0);
}
