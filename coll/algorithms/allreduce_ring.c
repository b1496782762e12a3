/* Ring allreduce: 2 (P - 1) rounds, in each of which a rank sends n / P bytes.
 * Wins for long buffers on a network. The slices travel to their owners one distance at a time, and
 * not around the ring, since partial sums made on the way would break the fixed order. */
#include "coll/algorithms.h"
#include "coll/order.h"

#include <stdlib.h>

/* Leaves the result in the last operand. */
static void combine(struct schedule *schedule, const struct buffer *operands, int count)
{
    if (count == 1)
        return;
    int left_count = order_left_count(count);
    combine(schedule, operands, left_count);
    combine(schedule, operands + left_count, count - left_count);
    schedule_reduce(schedule, operands[count - 1], operands[left_count - 1], operands[count - 1]);
}

void allreduce_ring(struct schedule *schedule, const struct coll_args *args)
{
    int size = args->size;
    struct buffer *inputs = coll_slices(args->send.first, size);
    struct buffer *results = coll_slices(args->receive.first, size);
    struct buffer *operands = allocate((size_t)size * sizeof *operands);
    for (int rank = 0; rank < size; rank++)
        operands[rank] = schedule_scratch(schedule, inputs[args->rank]);

    schedule_copy(schedule, operands[args->rank], inputs[args->rank]);
    for (int distance = 1; distance < size; distance++) {
        int to = (args->rank + distance) % size, from = (args->rank - distance + size) % size;
        schedule_receive(schedule, operands[from], from);
        schedule_send(schedule, inputs[to], to);
        schedule_wait(schedule);
    }
    combine(schedule, operands, size);

    struct coll_args stage =
        coll_stage(args, blocks_single(operands[size - 1]), (struct blocks){.list = results});
    allgather_ring(schedule, &stage);
    free(inputs);
    free(results);
    free(operands);
}
