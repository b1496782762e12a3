/* Bruck's allgather: ceil(log2 P) rounds that double what a rank holds, with (P - 1) n bytes in
 * all. Wins for short blocks when every rank has a core. */
#include "coll/algorithms.h"

/* The block of the rank that is `distance` above this one. */
static struct buffer block_above(const struct coll_args *args, int distance)
{
    return block_at(&args->receive, (args->rank + distance) % args->size);
}

static int64_t bytes_of_first(const struct coll_args *args, int count)
{
    int64_t bytes = 0;
    for (int distance = 0; distance < count; distance++)
        bytes += buffer_bytes(block_above(args, distance));
    return bytes;
}

void allgather_bruck(struct schedule *schedule, const struct coll_args *args)
{
    int size = args->size;
    struct buffer packed = schedule_packed_scratch(schedule, bytes_of_first(args, size));
    schedule_copy(schedule, buffer_slice(packed, 0, bytes_of_first(args, 1)), args->send.first);
    for (int held = 1; held < size; held *= 2) {
        int count = (int)min64(held, size - held);
        int64_t start = bytes_of_first(args, held), end = bytes_of_first(args, held + count);
        schedule_send(schedule, buffer_slice(packed, 0, bytes_of_first(args, count)),
                      (args->rank - held + size) % size);
        schedule_receive(schedule, buffer_slice(packed, start, end - start),
                         (args->rank + held) % size);
        schedule_wait_receives(schedule);
    }

    for (int distance = 0; distance < size; distance++) {
        packed.count = buffer_bytes(block_above(args, distance));
        schedule_copy(schedule, block_above(args, distance), packed);
        packed = buffer_shifted(packed, packed.count);
    }
}
