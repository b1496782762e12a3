#include "lib/check/pointers.h"

#include "lib/check/bounds.h"
#include "lib/check/operands.h"
#include "lib/inspect/finding.h"

/* The names are those of include/checked/calls.h.in. A complex number fits as its parts do. */
static const struct c_type {
    const char *name;
    enum format format;
    bool has_either_sign;
} c_types[] = {
    {"bool", FORMAT_UINT8, true},
    {"short", FORMAT_INT16, false},
    {"unsigned short", FORMAT_UINT16, false},
    {"int", FORMAT_INT32, false},
    {"unsigned", FORMAT_UINT32, false},
    {"long", FORMAT_INT64, false},
    {"unsigned long", FORMAT_UINT64, false},
    {"long long", FORMAT_INT64, false},
    {"unsigned long long", FORMAT_UINT64, false},
    {"an enumeration", FORMAT_INT32, true},
    {"a pointer", FORMAT_UINT64, true},
    {"float", FORMAT_FLOAT, false},
    {"double", FORMAT_DOUBLE, false},
    {"long double", FORMAT_LONG_DOUBLE, false},
    {"complex float", FORMAT_FLOAT, false},
    {"complex double", FORMAT_DOUBLE, false},
    {"complex long double", FORMAT_LONG_DOUBLE, false},
};

static const struct c_type *c_type_named(const char *name)
{
    for (size_t i = 0; name && i < ARRAY_LENGTH(c_types); i++)
        if (strcmp(c_types[i].name, name) == 0)
            return &c_types[i];
    return NULL;
}

/* The one basic type of a block that starts at its address. With others, the pointer may be to the
 * first member of a structure, or be only a base for displacements. */
static const struct dtype *basic_type_of(const struct side *side)
{
    struct buffer block;
    if (side->types || !block_walk_next(&(struct block_walk){.side = side}, &block))
        return NULL;
    const struct dtype *basic = block.type->true_lb == 0 ? block.type->basic : NULL;
    return basic && basic != &dtype_byte && !basic->holds_packed ? basic : NULL;
}

/* Programs write sizeof with MPI_CHAR where they mean MPI_BYTE. */
static bool covers_whole_object(const struct visit *visit, const struct side *side,
                                const struct declaration *declaration)
{
    int64_t bytes = 0;
    struct block_walk walk = {.side = side};
    for (struct buffer block; block_walk_next(&walk, &block);)
        bytes += buffer_bytes(block);
    return bytes == bounds_room(visit, side, declaration);
}

void pointers_check(const struct visit *visit, const struct side *side,
                    const struct declaration *declaration)
{
    const struct c_type *c_type = c_type_named(declaration->type);
    const struct dtype *basic = c_type ? basic_type_of(side) : NULL;
    if (!basic || basic->element.format == c_type->format)
        return;
    if (basic->size == 1 && covers_whole_object(visit, side, declaration))
        return;
    enum format format = basic->element.format;
    bool is_alike = format_bytes(format) == format_bytes(c_type->format) &&
                    format_is_integer(format) == format_is_integer(c_type->format);
    bool has_sign = basic->element.family == FAMILY_INTEGER || basic->element.family == FAMILY_PAIR;
    if (is_alike && (c_type->has_either_sign || !has_sign || !format_is_integer(format)))
        return;
    finding_report(is_alike ? "buffer-sign" : "buffer-type", visit->site,
                   "the datatype does not fit the buffer%s\n"
                   "  %s is `%.80s`, which points to %s, and the datatype holds %s.\n"
                   "  %s",
                   is_alike ? "'s sign" : "", side->name, declaration->expression, c_type->name,
                   basic->name,
                   strcmp(c_type->name, "a pointer") == 0
                       ? "Pass the pointer to the data, and not the address of that pointer."
                       : "Use the datatype of the variable, or MPI_BYTE for its raw bytes.");
}
