#include "lib/collective/fold.h"

#include "coll/catalog.h"
#include "coll/order.h"

#include <stdalign.h>

/* Partial results are this short so that they stay in the first-level cache. */
enum { PARTIAL_BYTES = 4 * KIB, MOST_PARTIALS = 8 };
_Static_assert(COLL_BOARD_MAX_RANKS <= 1 << (MOST_PARTIALS - 1), "each level needs a partial");

/* The same stretch of every operand. */
struct stretch {
    const char *const *operands;
    reduce_kernel *kernel;
    int64_t offset, element_count;
};

/* Returns where the result is: in `target`, unless there is one operand. */
static const char *fold(const struct stretch *stretch, int first, int count, char *target,
                        char *spare)
{
    if (count == 1)
        return stretch->operands[first] + stretch->offset;
    int left_count = order_left_count(count);
    const char *left = fold(stretch, first, left_count, target, spare);
    const char *right =
        fold(stretch, first + left_count, count - left_count, spare, spare + PARTIAL_BYTES);
    stretch->kernel(target, left, right, stretch->element_count);
    return target;
}

void fold_many(struct folder folder, const char *const *operands, int count, char *target,
               int64_t bytes)
{
    static alignas(CACHE_LINE) char partials[MOST_PARTIALS * PARTIAL_BYTES];
    char *second = partials + PARTIAL_BYTES, *third = second + PARTIAL_BYTES;
    int left_count = order_left_count(count);
    struct stretch stretch = {.operands = operands, .kernel = folder.kernel};
    for (; stretch.offset < bytes; stretch.offset += PARTIAL_BYTES) {
        stretch.element_count =
            folder_count_in(folder, min64(PARTIAL_BYTES, bytes - stretch.offset));
        /* Only the last step writes to the target, which may be an operand. */
        const char *left = fold(&stretch, 0, left_count, partials, second);
        const char *right = fold(&stretch, left_count, count - left_count, second, third);
        stretch.kernel(target + stretch.offset, left, right, stretch.element_count);
    }
}
