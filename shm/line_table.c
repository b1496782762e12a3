/* Finds source lines in .debug_line, as DWARF 2 to 5 define it (section 6.2 of DWARF 5).
 *
 * Each compilation unit has a list of files and a small program that emits rows of address, file
 * and line. An address belongs to the last row at or before it. */
#include "shm/place.h"

#include <stdio.h>
#include <string.h>

enum {
    OPCODE_EXTENDED = 0,
    OPCODE_COPY = 1,
    OPCODE_ADVANCE_PC = 2,
    OPCODE_ADVANCE_LINE = 3,
    OPCODE_SET_FILE = 4,
    OPCODE_CONST_ADD_PC = 8,
    OPCODE_FIXED_ADVANCE_PC = 9,
    LAST_OPCODE = 255,
    EXTENDED_END_SEQUENCE = 1,
    EXTENDED_SET_ADDRESS = 2,
    CONTENT_PATH = 1,
};

enum {
    FORM_DATA2 = 0x05,
    FORM_DATA4 = 0x06,
    FORM_DATA8 = 0x07,
    FORM_STRING = 0x08,
    FORM_DATA1 = 0x0b,
    FORM_STRP = 0x0e,
    FORM_DATA16 = 0x1e,
    FORM_LINE_STRP = 0x1f,
};

struct row {
    uint64_t address, file, line;
};

struct unit {
    struct bytes strings, line_strings;
    struct place *places;
    size_t place_count;

    unsigned version;
    size_t offset_bytes;
    unsigned instruction_bytes, line_range, opcode_base;
    int line_base;
    struct bytes operand_counts, tables, program;

    struct row row, emitted; /* `emitted.address` is 0 outside a sequence */
    bool is_discarded;       /* the linker dropped this sequence's code */
};

static uint64_t take_leb128(struct bytes *bytes, bool is_signed)
{
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
        uint64_t digit = bytes_take_number(bytes, 1);
        value |= (digit & 0x7f) << shift;
        if (!(digit & 0x80))
            return is_signed && digit & 0x40 ? value | UINT64_MAX << shift << 7 : value;
    }
    return value;
}

static uint64_t take_unsigned(struct bytes *bytes)
{
    return take_leb128(bytes, false);
}

/* Passes one field of a directory or file, and returns it if it is a string. */
static const char *take_field(const struct unit *unit, struct bytes *table, uint64_t form)
{
    static const uint8_t widths[] = {
        [FORM_DATA1] = 1, [FORM_DATA2] = 2, [FORM_DATA4] = 4, [FORM_DATA8] = 8, [FORM_DATA16] = 16};
    if (form == FORM_STRING)
        return bytes_take_string(table);
    if (form == FORM_STRP || form == FORM_LINE_STRP)
        return bytes_string_at(form == FORM_STRP ? unit->strings : unit->line_strings,
                               bytes_take_number(table, unit->offset_bytes));
    if (form < ARRAY_LENGTH(widths) && widths[form])
        bytes_take(table, widths[form]);
    else
        take_unsigned(table);
    return "";
}

/* Passes a DWARF 5 list of directories or files, and returns the path of entry `wanted`. */
static const char *take_list(const struct unit *unit, struct bytes *table, uint64_t wanted)
{
    uint64_t field_count = bytes_take_number(table, 1);
    struct bytes first_format = *table;
    for (uint64_t i = 0; i < 2 * field_count; i++)
        take_unsigned(table);

    const char *path = "";
    uint64_t count = take_unsigned(table);
    for (uint64_t entry = 0; entry < count && field_count && bytes_left(*table); entry++) {
        struct bytes format = first_format;
        for (uint64_t field = 0; field < field_count; field++) {
            uint64_t content = take_unsigned(&format);
            const char *text = take_field(unit, table, take_unsigned(&format));
            if (content == CONTENT_PATH && entry == wanted)
                path = text;
        }
    }
    return path;
}

static const char *file_path(const struct unit *unit, uint64_t file)
{
    struct bytes table = unit->tables;
    if (unit->version >= 5) {
        take_list(unit, &table, 0);
        return take_list(unit, &table, file);
    }
    while (*bytes_take_string(&table))
        continue;
    for (uint64_t entry = 1;; entry++) {
        const char *path = bytes_take_string(&table);
        if (entry == file || !*path)
            return path;
        for (int i = 0; i < 3; i++) /* directory, time and length */
            take_unsigned(&table);
    }
}

/* Gives the previous row the addresses from its own up to this row's. */
static void emit_row(struct unit *unit)
{
    struct row previous = unit->emitted;
    unit->emitted = unit->row;
    if (!previous.address || unit->is_discarded)
        return;
    for (size_t i = places_search(unit->places, unit->place_count, previous.address);
         i < unit->place_count && unit->places[i].address < unit->row.address; i++) {
        struct place *place = &unit->places[i];
        place->line = (int)previous.line;
        snprintf(place->file, sizeof place->file, "%s", basename(file_path(unit, previous.file)));
    }
}

static void start_sequence(struct unit *unit)
{
    unit->row = (struct row){.file = 1, .line = 1};
    unit->emitted.address = 0;
}

static void run_extended_opcode(struct unit *unit)
{
    struct bytes operands = bytes_take(&unit->program, take_unsigned(&unit->program));
    uint64_t opcode = bytes_take_number(&operands, 1);
    if (opcode == EXTENDED_END_SEQUENCE) {
        emit_row(unit);
        start_sequence(unit);
    } else if (opcode == EXTENDED_SET_ADDRESS) {
        unit->row.address = bytes_take_number(&operands, sizeof unit->row.address);
        unit->is_discarded = unit->row.address == 0;
    }
}

static void advance(struct unit *unit, uint64_t instructions)
{
    unit->row.address += instructions * unit->instruction_bytes;
}

static void run_opcode(struct unit *unit, unsigned opcode)
{
    struct bytes *program = &unit->program;
    if (opcode >= unit->opcode_base) {
        unsigned steps = opcode - unit->opcode_base;
        advance(unit, steps / unit->line_range);
        unit->row.line += (uint64_t)(int64_t)(unit->line_base + (int)(steps % unit->line_range));
        emit_row(unit);
    } else if (opcode == OPCODE_EXTENDED) {
        run_extended_opcode(unit);
    } else if (opcode == OPCODE_COPY) {
        emit_row(unit);
    } else if (opcode == OPCODE_ADVANCE_PC) {
        advance(unit, take_unsigned(program));
    } else if (opcode == OPCODE_ADVANCE_LINE) {
        unit->row.line += take_leb128(program, true);
    } else if (opcode == OPCODE_SET_FILE) {
        unit->row.file = take_unsigned(program);
    } else if (opcode == OPCODE_CONST_ADD_PC) {
        advance(unit, (LAST_OPCODE - unit->opcode_base) / unit->line_range);
    } else if (opcode == OPCODE_FIXED_ADVANCE_PC) {
        unit->row.address += bytes_take_number(program, 2);
    } else {
        for (int i = 0; i < unit->operand_counts.next[opcode - 1]; i++)
            take_unsigned(program);
    }
}

/* Takes the next unit from the section, and says whether its header makes sense. */
static bool take_unit(struct unit *unit, struct bytes *section)
{
    uint64_t length = bytes_take_number(section, 4);
    unit->offset_bytes = length == UINT32_MAX ? 8 : 4;
    if (unit->offset_bytes == 8)
        length = bytes_take_number(section, 8);
    unit->program = bytes_take(section, length);

    unit->version = (unsigned)bytes_take_number(&unit->program, 2);
    bytes_take(&unit->program, unit->version >= 5 ? 2 : 0); /* address and selector sizes */
    uint64_t header_bytes = bytes_take_number(&unit->program, unit->offset_bytes);
    struct bytes header = bytes_take(&unit->program, header_bytes);
    unit->instruction_bytes = (unsigned)bytes_take_number(&header, 1);
    bytes_take(&header, unit->version >= 4 ? 2 : 1); /* operations to a bundle, and is_stmt */
    unit->line_base = (int)(bytes_take_number(&header, 1) ^ 0x80) - 0x80;
    unit->line_range = (unsigned)bytes_take_number(&header, 1);
    unit->opcode_base = (unsigned)bytes_take_number(&header, 1);
    unit->operand_counts = bytes_take(&header, unit->opcode_base - 1);
    unit->tables = header;
    return unit->version >= 2 && unit->version <= 5 && unit->line_range && bytes_left(header);
}

void line_table_look_up(const struct elf_file *file, struct place *places, size_t count)
{
    struct bytes section = elf_section(file, ".debug_line");
    struct unit unit = {
        .strings = elf_section(file, ".debug_str"),
        .line_strings = elf_section(file, ".debug_line_str"),
        .places = places,
        .place_count = count,
    };
    while (bytes_left(section)) {
        if (!take_unit(&unit, &section))
            continue;
        start_sequence(&unit);
        while (bytes_left(unit.program))
            run_opcode(&unit, (unsigned)bytes_take_number(&unit.program, 1));
    }
}
