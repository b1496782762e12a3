#include "lib/check/members.h"

#include "dtype/cursor.h"
#include "lib/check/claim.h"
#include "lib/check/operands.h"
#include "lib/inspect/finding.h"
#include "lib/inspect/text.h"
#include "lib/inspect/watch.h"

#include <inttypes.h>

/* The second element shows whether the extent is right. */
enum { COMPARED_ELEMENTS = 2 };

enum verdict { FITS, DIFFERS_IN_SIGN, DIFFERS };

struct misfit {
    enum verdict verdict;
    const struct dtype *basic;
    const struct member *member; /* NULL for padding */
    int64_t offset;
};

static const struct member *member_at(const struct structure *structure, int64_t offset)
{
    for (const struct member *member = structure->members;
         member < structure->members + structure->count; member++)
        if (member->offset <= offset && offset < member->offset + member->bytes)
            return member;
    return NULL;
}

static enum verdict compare(const struct dtype *basic, const struct member *member, int64_t offset)
{
    if (!member || member->kind == MEMBER_ANYTHING)
        return member ? FITS : DIFFERS;
    enum format format = basic->element.format;
    if (format_bytes(format) != member->element_bytes ||
        (offset - member->offset) % max64(member->element_bytes, 1) != 0 ||
        format_is_integer(format) == (member->kind == MEMBER_REAL))
        return DIFFERS;
    bool is_unsigned = format >= FORMAT_UINT8;
    bool has_sign = basic->element.family == FAMILY_INTEGER;
    return has_sign && is_unsigned != (member->kind == MEMBER_UNSIGNED) ? DIFFERS_IN_SIGN : FITS;
}

/* Types of one byte stand for raw memory. */
static struct misfit compare_run(const struct structure *structure, const struct dtype *basic,
                                 struct run run)
{
    for (int64_t next = run.offset; basic->size > 1 && next < run_end(run);) {
        int64_t offset = next % structure->bytes;
        const struct member *member = member_at(structure, offset);
        enum verdict verdict = compare(basic, member, offset);
        if (verdict != FITS)
            return (struct misfit){verdict, basic, member, next};
        next += member->offset + member->bytes - offset;
    }
    return (struct misfit){0};
}

static struct misfit find_misfit(const struct structure *structure, struct buffer layout)
{
    struct misfit misfit = {0};
    struct cursor cursor;
    cursor_open(&cursor, layout);
    for (int i = 0; i < MAX_MEMBERS && cursor.position < buffer_bytes(layout) && !misfit.verdict;
         i++) {
        int64_t count;
        const struct dtype *basic = signature_basic_at(layout.type, cursor.position, &count);
        int64_t bytes = min64(count * basic->size, buffer_bytes(layout) - cursor.position);
        misfit = compare_run(structure, basic, cursor_next_run(&cursor, bytes));
    }
    return misfit;
}

static void report(const struct visit *visit, const struct declaration *declaration,
                   const struct structure *structure, struct misfit misfit)
{
    const struct member *member = misfit.member;
    char found[200];
    struct text text = TEXT_IN(found);
    if (member)
        text_add(&text, "%s `%s`, from byte %" PRId64, member->type, member->name,
                 misfit.offset - misfit.offset % structure->bytes + member->offset);
    else
        text_add(&text, "padding");
    finding_report(
        misfit.verdict == DIFFERS ? "buffer-type" : "buffer-sign", visit->site,
        "the datatype does not fit the structure\n"
        "  It has %s at byte %" PRId64 ", where `%.80s` has %s.\n  %s",
        misfit.basic->name, misfit.offset, declaration->expression, found,
        misfit.offset < structure->bytes
            ? "Check its types and block lengths, and take displacements from offsetof."
            : "Give it the structure's size as its extent, with MPI_Type_create_resized.");
}

void members_check(const struct visit *visit, const struct side *side,
                   const struct declaration *declaration)
{
    struct buffer block;
    if (declaration->type || side->types ||
        !block_walk_next(&(struct block_walk){.side = side}, &block) || block.type->basic)
        return;
    const struct structure *structure = checked_runtime()->find_structure(declaration);
    struct run span = dtype_span(block.type, 1);
    /* A longer datatype describes more than this structure. */
    if (!structure || span.offset < 0 || run_end(span) > structure->bytes || block.type->extent < 0)
        return;
    int64_t count = min64(block.count * side->block_count, COMPARED_ELEMENTS);
    struct misfit misfit = find_misfit(structure, (struct buffer){NULL, count, block.type});
    if (misfit.verdict != FITS)
        report(visit, declaration, structure, misfit);
}
