/* Bruck's all-to-all: ceil(log2 P) rounds, in each of which a rank sends up to P n / 2 bytes.
 * A block travels its distance one bit at a time. Wins for short blocks and many ranks. */
#include "coll/algorithms.h"

/* Copies the blocks whose distance has `bit` set, and returns how many bytes that is. */
static int64_t move_travellers(struct schedule *schedule, const struct coll_args *args,
                               struct buffer by_distance, struct buffer message, int bit,
                               bool into_message)
{
    int64_t moved = 0;
    for (int distance = bit; distance < args->size; distance += 2 * bit) {
        int64_t bytes = min64(bit, args->size - distance) * args->bytes;
        struct buffer run = buffer_slice(by_distance, distance * args->bytes, bytes);
        if (into_message)
            schedule_copy(schedule, buffer_slice(message, moved, bytes), run);
        else
            schedule_copy(schedule, run, buffer_slice(message, moved, bytes));
        moved += bytes;
    }
    return moved;
}

void alltoall_bruck(struct schedule *schedule, const struct coll_args *args)
{
    int rank = args->rank, size = args->size;
    int64_t bytes = args->bytes;
    struct buffer by_distance = schedule_packed_scratch(schedule, size * bytes);
    struct buffer outgoing = schedule_packed_scratch(schedule, size / 2 * bytes);
    struct buffer incoming = schedule_packed_scratch(schedule, size / 2 * bytes);

    for (int distance = 0; distance < size; distance++)
        schedule_copy(schedule, buffer_slice(by_distance, distance * bytes, bytes),
                      block_at(&args->send, (rank + distance) % size));
    for (int bit = 1; bit < size; bit *= 2) {
        int64_t moved = move_travellers(schedule, args, by_distance, outgoing, bit, true);
        schedule_send(schedule, buffer_slice(outgoing, 0, moved), (rank + bit) % size);
        schedule_receive(schedule, buffer_slice(incoming, 0, moved), (rank - bit + size) % size);
        schedule_wait(schedule);
        move_travellers(schedule, args, by_distance, incoming, bit, false);
    }
    for (int distance = 0; distance < size; distance++)
        schedule_copy(schedule, block_at(&args->receive, (rank - distance + size) % size),
                      buffer_slice(by_distance, distance * bytes, bytes));
}
