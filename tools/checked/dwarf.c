#include "tools/checked/dwarf.h"

#include "shm/base/map.h"
#include "shm/os/self.h"
#include "tools/symbols/elf_symbols.h"

#include <limits.h>

enum { FORM_STRING = 0x08, FORM_SIGNED = 0x0d, FORM_STRING_POINTER = 0x0e, FORM_IMPLICIT = 0x21 };

/* How each form of the standard's section 7.5.6 is stored, and what it means. A block starts with
 * its length. */
enum { LEB128 = 0xff };
enum meaning { UNKNOWN, NUMBER, REFERENCE, BLOCK, STRING_INDEX, ADDRESS_INDEX, IGNORED };

static const struct {
    uint8_t size, meaning;
} forms[] = {
    [0x01] = {8, NUMBER},
    [0x03] = {2, BLOCK},
    [0x04] = {4, BLOCK},
    [0x05] = {2, NUMBER},
    [0x06] = {4, NUMBER},
    [0x07] = {8, NUMBER},
    [0x08] = {0, IGNORED},
    [0x09] = {LEB128, BLOCK},
    [0x0a] = {1, BLOCK},
    [0x0b] = {1, NUMBER},
    [0x0c] = {1, NUMBER},
    [0x0d] = {LEB128, NUMBER},
    [0x0e] = {4, IGNORED},
    [0x0f] = {LEB128, NUMBER},
    [0x10] = {4, IGNORED},
    [0x11] = {1, REFERENCE},
    [0x12] = {2, REFERENCE},
    [0x13] = {4, REFERENCE},
    [0x14] = {8, REFERENCE},
    [0x15] = {LEB128, REFERENCE},
    [0x17] = {4, IGNORED},
    [0x18] = {LEB128, BLOCK},
    [0x19] = {0, NUMBER},
    [0x1a] = {LEB128, STRING_INDEX},
    [0x1b] = {LEB128, ADDRESS_INDEX},
    [0x1e] = {16, IGNORED},
    [0x1f] = {4, IGNORED},
    [0x20] = {8, IGNORED},
    [0x21] = {0, NUMBER},
    [0x22] = {LEB128, IGNORED},
    [0x23] = {LEB128, IGNORED},
    [0x25] = {1, STRING_INDEX},
    [0x26] = {2, STRING_INDEX},
    [0x27] = {3, STRING_INDEX},
    [0x28] = {4, STRING_INDEX},
};

struct module {
    struct map_node node;
    struct dwarf_bytes info, abbreviations, ranges, strings, string_offsets, addresses;
    struct map units; /* that have been opened, by their offset */
};

struct dwarf_abbreviation {
    struct map_node node;
    enum dwarf_tag tag;
    bool has_children;
    struct dwarf_bytes attributes; /* pairs of a name and a form */
};

struct dwarf_unit {
    struct map_node node;
    const struct module *module;
    struct dwarf_bytes bytes;
    struct map abbreviations;
    struct dwarf_entry root;
    uint64_t string_offsets_base, address_base;
};

static bool is_empty(struct dwarf_bytes bytes)
{
    return bytes.next == bytes.end;
}

static struct dwarf_bytes take(struct dwarf_bytes *bytes, uint64_t size)
{
    const uint8_t *start = bytes->next;
    bytes->next = size < (uint64_t)(bytes->end - start) ? start + size : bytes->end;
    return (struct dwarf_bytes){start, bytes->next};
}

static struct dwarf_bytes skip(struct dwarf_bytes bytes, uint64_t size)
{
    take(&bytes, size);
    return bytes;
}

uint64_t dwarf_read_fixed(struct dwarf_bytes *bytes, size_t size)
{
    struct dwarf_bytes digits = take(bytes, size);
    uint64_t number = 0;
    while (!is_empty(digits))
        number = number << CHAR_BIT | *--digits.end;
    return number;
}

int64_t dwarf_read_leb128(struct dwarf_bytes *bytes, bool is_signed)
{
    uint64_t number = 0;
    uint64_t digit = 0x80;
    int shift = 0;
    for (; (digit & 0x80) && shift < 64; shift += 7) {
        digit = dwarf_read_fixed(bytes, 1);
        number |= (digit & 0x7f) << shift;
    }
    if (is_signed && (digit & 0x40) && shift < 64)
        number |= UINT64_MAX << shift;
    return (int64_t)number;
}

static uint64_t item_at(struct dwarf_bytes section, uint64_t base, uint64_t index, size_t size)
{
    section = skip(section, base + index * size);
    return dwarf_read_fixed(&section, size);
}

static struct dwarf_value take_text(struct dwarf_bytes *bytes)
{
    size_t length = strnlen((const char *)bytes->next, (size_t)(bytes->end - bytes->next));
    bool is_whole = bytes->next + length < bytes->end;
    return (struct dwarf_value){is_whole ? VALUE_TEXT : VALUE_OTHER, 0, take(bytes, length + 1)};
}

static struct dwarf_value text_at(const struct module *module, uint64_t offset)
{
    struct dwarf_bytes rest = skip(module->strings, offset);
    return take_text(&rest);
}

/* An unknown form ends the unit, since nothing tells its size. */
static struct dwarf_value take_value(const struct dwarf_unit *unit, struct dwarf_bytes *bytes,
                                     uint64_t form)
{
    const struct module *module = unit->module;
    if (form >= ARRAY_LENGTH(forms) || forms[form].meaning == UNKNOWN)
        return (struct dwarf_value){VALUE_OTHER, 0, take(bytes, UINT64_MAX)};
    if (form == FORM_STRING)
        return take_text(bytes);
    uint64_t raw = forms[form].size == LEB128
                       ? (uint64_t)dwarf_read_leb128(bytes, form == FORM_SIGNED)
                       : dwarf_read_fixed(bytes, forms[form].size);
    if (form == FORM_STRING_POINTER)
        return text_at(module, raw);
    switch (forms[form].meaning) {
    case BLOCK:
        return (struct dwarf_value){VALUE_BLOCK, 0, take(bytes, raw)};
    case STRING_INDEX:
        return text_at(module, item_at(module->string_offsets, unit->string_offsets_base, raw, 4));
    case ADDRESS_INDEX:
        raw = item_at(module->addresses, unit->address_base, raw, sizeof(void *));
        return (struct dwarf_value){VALUE_NUMBER, .number = (int64_t)raw};
    case REFERENCE:
        return (struct dwarf_value){VALUE_REFERENCE, .number = (int64_t)raw};
    case NUMBER:
        return (struct dwarf_value){VALUE_NUMBER, .number = (int64_t)raw};
    default:
        return (struct dwarf_value){VALUE_OTHER, .number = (int64_t)raw};
    }
}

struct specification {
    uint64_t name, form;
    int64_t implicit_value;
};

static bool take_specification(struct dwarf_bytes *attributes, struct specification *next)
{
    next->name = (uint64_t)dwarf_read_leb128(attributes, false);
    next->form = (uint64_t)dwarf_read_leb128(attributes, false);
    next->implicit_value = next->form == FORM_IMPLICIT ? dwarf_read_leb128(attributes, true) : 0;
    return next->name != 0;
}

/* Leaves `rest` after the attribute, or else after the entry. */
static struct dwarf_value seek(struct dwarf_entry entry, uint64_t name, struct dwarf_bytes *rest)
{
    *rest = (struct dwarf_bytes){entry.values, entry.unit->bytes.end};
    struct dwarf_bytes attributes = entry.abbreviation->attributes;
    for (struct specification next; take_specification(&attributes, &next);) {
        struct dwarf_value value = take_value(entry.unit, rest, next.form);
        value.number += next.implicit_value;
        if (next.name == name)
            return value;
    }
    return (struct dwarf_value){0};
}

static struct dwarf_entry take_entry(const struct dwarf_unit *unit, struct dwarf_bytes *bytes)
{
    struct map_key code = number_key((uint64_t)dwarf_read_leb128(bytes, false));
    const struct dwarf_abbreviation *abbreviation =
        MAP_ITEM(map_find(&unit->abbreviations, code), struct dwarf_abbreviation, node);
    return abbreviation ? (struct dwarf_entry){unit, abbreviation, bytes->next, abbreviation->tag}
                        : (struct dwarf_entry){0};
}

static struct dwarf_value own_value(struct dwarf_entry entry, enum dwarf_attribute attribute)
{
    struct dwarf_bytes rest;
    return entry.unit ? seek(entry, attribute, &rest) : (struct dwarf_value){0};
}

static struct dwarf_entry entry_at(const struct dwarf_unit *unit, struct dwarf_value reference)
{
    if (reference.kind != VALUE_REFERENCE)
        return (struct dwarf_entry){0};
    struct dwarf_bytes bytes = skip(unit->bytes, (uint64_t)reference.number);
    return take_entry(unit, &bytes);
}

struct dwarf_value dwarf_value(struct dwarf_entry entry, enum dwarf_attribute attribute)
{
    struct dwarf_value value = own_value(entry, attribute);
    if (value.kind != VALUE_MISSING)
        return value;
    return own_value(entry_at(entry.unit, own_value(entry, ATTRIBUTE_ABSTRACT_ORIGIN)), attribute);
}

const char *dwarf_text(struct dwarf_entry entry, enum dwarf_attribute attribute)
{
    struct dwarf_value value = dwarf_value(entry, attribute);
    return value.kind == VALUE_TEXT ? (const char *)value.bytes.next : "";
}

struct dwarf_entry dwarf_follow(struct dwarf_entry entry, enum dwarf_attribute attribute)
{
    return entry_at(entry.unit, dwarf_value(entry, attribute));
}

struct dwarf_entry dwarf_root_of(struct dwarf_entry entry)
{
    return entry.unit ? entry.unit->root : entry;
}

/* A list of children ends with a zero in the place of an entry. */
bool dwarf_walk_next(struct dwarf_walk *walk)
{
    const struct dwarf_unit *unit = walk->entry.unit;
    if (!unit)
        return false;
    struct dwarf_bytes rest;
    seek(walk->entry, 0, &rest);
    for (walk->depth += walk->entry.abbreviation->has_children; walk->depth > 0; walk->depth--) {
        walk->entry = take_entry(unit, &rest);
        if (walk->entry.unit)
            return true;
    }
    return false;
}

static void read_abbreviations(struct dwarf_unit *unit, struct dwarf_bytes bytes)
{
    for (int64_t code; (code = dwarf_read_leb128(&bytes, false));) {
        struct dwarf_abbreviation *abbreviation = allocate(sizeof *abbreviation);
        abbreviation->tag = (enum dwarf_tag)dwarf_read_leb128(&bytes, false);
        abbreviation->has_children = dwarf_read_fixed(&bytes, 1) != 0;
        abbreviation->attributes = bytes;
        for (struct specification next; take_specification(&bytes, &next);)
            continue;
        map_insert(&unit->abbreviations, &abbreviation->node, number_key((uint64_t)code));
    }
}

static void open_unit(struct dwarf_unit *unit, struct dwarf_bytes start)
{
    struct dwarf_bytes header = start;
    unit->bytes = take(&start, 4 + dwarf_read_fixed(&header, 4));
    header = skip(unit->bytes, 4);
    uint64_t version = dwarf_read_fixed(&header, 2);
    if (version != 4 && version != 5)
        return;
    /* The unit's kind and the size of an address lie before or after the offset. */
    take(&header, version == 5 ? 2 : 0);
    read_abbreviations(unit, skip(unit->module->abbreviations, dwarf_read_fixed(&header, 4)));
    take(&header, version == 5 ? 0 : 1);
    unit->root = take_entry(unit, &header);
    unit->string_offsets_base =
        (uint64_t)own_value(unit->root, ATTRIBUTE_STRING_OFFSETS_BASE).number;
    unit->address_base = (uint64_t)own_value(unit->root, ATTRIBUTE_ADDRESS_BASE).number;
}

static struct dwarf_entry root_at(struct module *module, uint64_t offset)
{
    struct dwarf_unit *unit =
        MAP_ITEM(map_find(&module->units, number_key(offset)), struct dwarf_unit, node);
    if (!unit) {
        unit = allocate_zeroed(1, sizeof *unit);
        unit->module = module;
        map_insert(&module->units, &unit->node, number_key(offset));
        open_unit(unit, skip(module->info, offset));
    }
    return unit->root;
}

/* The ranges come in one set for each unit: a header of 16 bytes, then addresses and lengths. */
static struct dwarf_entry root_holding(struct module *module, uint64_t address)
{
    for (struct dwarf_bytes sets = module->ranges; !is_empty(sets);) {
        uint64_t length = dwarf_read_fixed(&sets, 4);
        struct dwarf_bytes set = take(&sets, length);
        uint64_t offset = item_at(set, 2, 0, 4);
        for (take(&set, 12); !is_empty(set);) {
            uint64_t start = dwarf_read_fixed(&set, sizeof start);
            /* The linker gives address 0 to code that it dropped. */
            if (address - start < dwarf_read_fixed(&set, sizeof start) && start != 0)
                return root_at(module, offset);
        }
    }
    return (struct dwarf_entry){0};
}

static struct dwarf_bytes section_of(struct elf_file file, const char *name)
{
    struct elf_file section = elf_section(file, name);
    const uint8_t *start = (const uint8_t *)(section.start ? section.start : "");
    return (struct dwarf_bytes){start, start + section.bytes};
}

static struct module *module_named(const char *path)
{
    static struct map modules;
    struct module *module = MAP_ITEM(map_find(&modules, text_key(path)), struct module, node);
    if (module)
        return module;
    struct elf_file file = elf_open(path);
    module = allocate(sizeof *module);
    *module = (struct module){
        .info = section_of(file, ".debug_info"),
        .abbreviations = section_of(file, ".debug_abbrev"),
        .ranges = section_of(file, ".debug_aranges"),
        .strings = section_of(file, ".debug_str"),
        .string_offsets = section_of(file, ".debug_str_offsets"),
        .addresses = section_of(file, ".debug_addr"),
    };
    map_insert(&modules, &module->node, text_key(copy_string(path)));
    return module;
}

struct dwarf_entry dwarf_function_of(const void *code)
{
    char path[PATH_MAX];
    uint64_t address = module_find((const char *)code - 1, path, sizeof path);
    struct dwarf_walk walk = {root_holding(module_named(path), address), 0};
    while (dwarf_walk_next(&walk)) {
        if (walk.entry.tag != TAG_FUNCTION)
            continue;
        uint64_t start = (uint64_t)own_value(walk.entry, ATTRIBUTE_LOW_PC).number;
        if (start && address - start < (uint64_t)own_value(walk.entry, ATTRIBUTE_HIGH_PC).number)
            return walk.entry;
    }
    return (struct dwarf_entry){0};
}
