/* Reads the tree of entries that -g leaves in a module, in DWARF 4 or 5. What is compressed, split
 * off, damaged or in another unit counts as missing. Only one thread at a time may call these. */
#pragma once

#include "shm/base/base.h"

enum dwarf_tag {
    TAG_ARRAY = 0x01,
    TAG_CLASS = 0x02,
    TAG_PARAMETER = 0x05,
    TAG_MEMBER = 0x0d,
    TAG_POINTER = 0x0f,
    TAG_STRUCTURE = 0x13,
    TAG_TYPEDEF = 0x16,
    TAG_INHERITANCE = 0x1c,
    TAG_SUBRANGE = 0x21,
    TAG_BASE_TYPE = 0x24,
    TAG_CONST = 0x26,
    TAG_FUNCTION = 0x2e,
    TAG_VARIABLE = 0x34,
    TAG_VOLATILE = 0x35,
    TAG_RESTRICT = 0x37,
};

enum dwarf_attribute {
    ATTRIBUTE_LOCATION = 0x02,
    ATTRIBUTE_NAME = 0x03,
    ATTRIBUTE_BYTE_SIZE = 0x0b,
    ATTRIBUTE_BIT_SIZE = 0x0d,
    ATTRIBUTE_LOW_PC = 0x11,
    ATTRIBUTE_HIGH_PC = 0x12,
    ATTRIBUTE_LOWER_BOUND = 0x22,
    ATTRIBUTE_PRODUCER = 0x25,
    ATTRIBUTE_UPPER_BOUND = 0x2f,
    ATTRIBUTE_ABSTRACT_ORIGIN = 0x31,
    ATTRIBUTE_COUNT = 0x37,
    ATTRIBUTE_MEMBER_LOCATION = 0x38,
    ATTRIBUTE_DECLARATION = 0x3c,
    ATTRIBUTE_ENCODING = 0x3e,
    ATTRIBUTE_TYPE = 0x49,
    ATTRIBUTE_DATA_LOCATION = 0x50,
    ATTRIBUTE_STRING_OFFSETS_BASE = 0x72,
    ATTRIBUTE_ADDRESS_BASE = 0x73,
};

/* Bytes that are yet to be read. Reading past their end gives zeros. */
struct dwarf_bytes {
    const uint8_t *next, *end;
};

uint64_t dwarf_read_fixed(struct dwarf_bytes *bytes, size_t size);
int64_t dwarf_read_leb128(struct dwarf_bytes *bytes, bool is_signed);

/* All zeros stands for no entry, which has no attributes or children. */
struct dwarf_entry {
    const struct dwarf_unit *unit;
    const struct dwarf_abbreviation *abbreviation;
    const uint8_t *values;
    enum dwarf_tag tag;
};

struct dwarf_value {
    enum {
        VALUE_MISSING,
        VALUE_NUMBER,
        VALUE_REFERENCE,
        VALUE_TEXT,
        VALUE_BLOCK,
        VALUE_OTHER
    } kind;
    int64_t number;
    struct dwarf_bytes bytes; /* of a text or a block */
};

/* The function whose call returns to `code`. */
struct dwarf_entry dwarf_function_of(const void *code);

/* The entry of the whole source file. */
struct dwarf_entry dwarf_root_of(struct dwarf_entry entry);

/* These also look in the entry of which this one is an inlined copy. A missing text is empty. */
struct dwarf_value dwarf_value(struct dwarf_entry entry, enum dwarf_attribute attribute);
const char *dwarf_text(struct dwarf_entry entry, enum dwarf_attribute attribute);
struct dwarf_entry dwarf_follow(struct dwarf_entry entry, enum dwarf_attribute attribute);

/* A walk over all that lies below an entry. */
struct dwarf_walk {
    struct dwarf_entry entry;
    int depth; /* 1 for a child */
};

/* Start with {parent, 0}. Returns false at the end. */
bool dwarf_walk_next(struct dwarf_walk *walk);
