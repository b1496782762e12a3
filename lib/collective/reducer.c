#include "lib/collective/reducer.h"

#include "coll/order.h"
#include "shm/copy.h"

/* The same stretch of every operand. */
struct stretch {
    const struct folding *folding;
    int64_t offset, unit_count;
};

/* A user's function overwrites its right operand. */
static void call_user(const struct stretch *stretch, char *target, const char *left,
                      const char *right, char *spare)
{
    const struct reducer *reducer = &stretch->folding->reducer;
    size_t bytes = (size_t)(stretch->unit_count * stretch->folding->unit_bytes);
    char *result = target == left ? spare : target;
    if (result != right)
        copy_bytes(result, right, bytes);
    uintptr_t start = (uintptr_t)reducer->datatype->type->true_lb;
    op_apply(reducer->op, reducer->datatype, (void *)((uintptr_t)left - start),
             (void *)((uintptr_t)result - start), stretch->unit_count);
    if (result != target)
        copy_bytes(target, result, bytes);
}

/* Returns where the result is: in `target`, unless there is one operand. The target is first
 * written with the last operand, so it may be any of them. */
HOT static const char *fold_run(const struct stretch *stretch, int first, int count, char *target,
                                char *spare)
{
    const struct folding *folding = stretch->folding;
    if (count == 1)
        return folding->operands[first] + stretch->offset;
    int left_count = order_left_count(count);
    char *next_spare = spare + folding->partial_bytes;
    const char *left = fold_run(stretch, first, left_count, spare, next_spare);
    const char *right =
        fold_run(stretch, first + left_count, count - left_count, target, next_spare);
    if (folding->reducer.kernel)
        folding->reducer.kernel(target, left, right, stretch->unit_count);
    else
        call_user(stretch, target, left, right, spare);
    return target;
}

HOT void fold_many(const struct folding *folding, int operand_count, char *target,
                   int64_t unit_count)
{
    struct stretch stretch = {.folding = folding};
    for (; unit_count > 0; unit_count -= stretch.unit_count) {
        stretch.unit_count = unit_count * folding->unit_bytes <= folding->partial_bytes
                                 ? unit_count
                                 : (int)folding->partial_bytes / (int)folding->unit_bytes;
        fold_run(&stretch, 0, operand_count, target + stretch.offset, folding->partials);
        stretch.offset += folding->partial_bytes;
    }
}
