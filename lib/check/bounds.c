#include "lib/check/bounds.h"

#include "dtype/cursor.h"
#include "lib/check/claim.h"
#include "lib/check/lent.h"
#include "lib/check/operands.h"
#include "lib/inspect/finding.h"
#include "lib/inspect/text.h"
#include "lib/inspect/watch.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

/* Of a datatype that is made of addresses, later pieces go unchecked. */
enum { MAX_LOOKED_UP_RUNS = 64 };

/* What some data lies in. */
struct home {
    enum { HOME_UNKNOWN, HOME_DECLARED, HOME_FRAME, HOME_LENT, HOME_OBJECT } kind;
    struct run memory;
    const char *expression;      /* if declared, when more may lie before `memory` */
    const struct site *lender;   /* if lent */
    struct memory_object object; /* if it is one */
};

struct subject {
    const struct visit *visit;
    const struct side *side;
    struct home declared;
};

static struct home home_at(const struct subject *subject, int64_t address)
{
    struct home home = {.kind = HOME_LENT};
    home.lender = lent_find((uintptr_t)address, &home.memory);
    if (home.lender)
        return home;
    const struct checked_runtime *program = checked_runtime();
    struct stack_frame frame = frame_holding(subject->visit->call, address);
    uintptr_t frame_end = (uintptr_t)run_end(frame.memory);
    if (frame.code && !program->find_local((uintptr_t)address, frame.code, frame_end, &home.object))
        return (struct home){HOME_FRAME, .memory = frame.memory};
    if (!frame.code && !program->find_object((uintptr_t)address, &home.object))
        return (struct home){HOME_UNKNOWN, .memory = {0, INT64_MAX}};
    home.kind = HOME_OBJECT;
    home.memory = (struct run){(int64_t)home.object.start, (int64_t)home.object.bytes};
    return home;
}

static bool is_freed(const struct home *home)
{
    return home->kind == HOME_OBJECT && home->object.storage == STORAGE_FREED;
}

static bool holds(const struct home *home, struct run data)
{
    return (home->kind == HOME_DECLARED || data.offset >= home->memory.offset) &&
           run_end(data) <= run_end(home->memory) && !is_freed(home);
}

static void describe_home(struct text *text, const struct home *home)
{
    if (home->kind == HOME_DECLARED)
        text_add(text, "`%.80s`", home->expression);
    else if (home->kind == HOME_FRAME)
        text_add(text, "the whole stack frame that it lies in");
    else if (home->kind == HOME_LENT)
        text_add(text, "the block from %s", site_words(home->lender).text);
    else if (home->object.storage == STORAGE_VARIABLE)
        text_add(text, "`%.80s`", home->object.name);
    else
        text_add(text, "the block %s",
                 site_words(site_of_code("allocated", home->object.code)).text);
}

static void report(const struct subject *subject, const struct home *home, struct run data)
{
    const struct site *site = subject->visit->site;
    const char *name = subject->side->name;
    if (is_freed(home)) {
        finding_report("buffer-freed", site,
                       "the buffer was freed\n  %s lies in a block that was %s.\n"
                       "  Free it only after its last use.",
                       name, site_words(site_of_code("freed", home->object.code)).text);
        return;
    }
    char words[2 * sizeof(struct site)];
    struct text text = TEXT_IN(words);
    describe_home(&text, home);
    finding_report("buffer-size", site,
                   "the buffer is too short\n"
                   "  %s needs bytes %" PRId64 " to %" PRId64 " of %s, which has %" PRId64 ".\n"
                   "  Check the count and the datatype, or make the buffer longer.",
                   name, data.offset - home->memory.offset, run_end(data) - 1 - home->memory.offset,
                   words, home->memory.bytes);
}

static struct run span_of(struct buffer block)
{
    struct run span = dtype_span(block.type, block.count);
    span.offset += (int64_t)(uintptr_t)block.base;
    return span;
}

/* Displacements in bytes may be differences of addresses, and so lead from one object to another.
 * So may one stride in bytes. */
static bool may_join_objects(const struct dtype *type)
{
    for (; type->shape.block_count > 0; type = type->shape.blocks[0].type)
        if (!type->shape.in_extents && (type->shape.block_count > 1 || type->shape.repeat == 2))
            return true;
    return false;
}

static bool is_mapped(int64_t address)
{
    return msync((void *)(uintptr_t)(address - address % getpagesize()), 1, MS_ASYNC) == 0;
}

static bool check_exists(const struct subject *subject, int64_t address)
{
    if (is_mapped(address))
        return true;
    finding_report("buffer-size", subject->visit->site,
                   "the buffer's memory does not exist\n"
                   "  %s has data at %#" PRIx64 ", where nothing is mapped.\n"
                   "  Check the pointer, and the displacements of the datatype.",
                   subject->side->name, (uint64_t)address);
    return false;
}

/* A run may go on into a neighbour that the datatype names too, so only its start must exist. */
static bool check_each_run(const struct subject *subject, struct buffer block)
{
    struct cursor cursor;
    cursor_open(&cursor, block);
    for (int i = 0; i < MAX_LOOKED_UP_RUNS && cursor.position < buffer_bytes(block); i++) {
        struct run run = cursor_next_run(&cursor, buffer_bytes(block) - cursor.position);
        struct home home = home_at(subject, run.offset);
        bool is_heap = home.kind == HOME_OBJECT && home.object.storage != STORAGE_VARIABLE;
        if (is_heap && !holds(&home, run)) {
            report(subject, &home, run);
            return false;
        }
        if (home.kind == HOME_UNKNOWN && !check_exists(subject, run.offset))
            return false;
    }
    return true;
}

/* `anchor` is an address in the object that must hold the block. */
static bool check_block(const struct subject *subject, struct buffer block, int64_t anchor)
{
    struct run span = span_of(block);
    struct home home = subject->declared;
    if (home.kind != HOME_DECLARED || block.type->true_lb != 0 || holds(&home, span))
        home = home_at(subject, anchor);
    bool is_known = home.kind != HOME_UNKNOWN;
    if (is_known && holds(&home, span))
        return true;
    bool is_array = is_known && holds(&home, span_of(buffer_slice(block, 0, 1)));
    if (!is_array && may_join_objects(block.type))
        return check_each_run(subject, block);
    if (!is_known)
        return check_exists(subject, span.offset) && check_exists(subject, run_end(span) - 1);
    report(subject, &home, span);
    return false;
}

static struct home declared_home(const struct declaration *declaration)
{
    if (!declaration || declaration->bytes > INT64_MAX / 2)
        return (struct home){0};
    struct run memory = {(int64_t)(uintptr_t)declaration->buffer, (int64_t)declaration->bytes};
    return (struct home){HOME_DECLARED, memory, .expression = declaration->expression};
}

void bounds_check(const struct visit *visit, const struct side *side,
                  const struct declaration *declaration)
{
    /* The blocks of MPI_Alltoallw may lie anywhere. */
    struct subject subject = {visit, side, declared_home(side->types ? NULL : declaration)};
    struct block_walk walk = {.side = side};
    bool is_sound = true;
    for (struct buffer block; is_sound && block_walk_next(&walk, &block);) {
        /* The call itself reports a null pointer. */
        if (!side->base && block.type->true_lb == 0 && !side->types)
            return;
        uintptr_t base = (uintptr_t)(side->types || !side->base ? block.base : side->base);
        is_sound = check_block(&subject, block, (int64_t)base + block.type->true_lb);
    }
}

int64_t bounds_room(const struct visit *visit, const struct side *side,
                    const struct declaration *declaration)
{
    struct subject subject = {visit, side, declared_home(declaration)};
    int64_t base = (int64_t)(uintptr_t)side->base;
    bool is_declared = subject.declared.kind == HOME_DECLARED;
    return run_end((is_declared ? subject.declared : home_at(&subject, base)).memory) - base;
}
