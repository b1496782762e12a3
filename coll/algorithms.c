#include "coll/algorithms.h"

struct buffer *coll_slices(struct buffer whole, int count)
{
    struct buffer *slices = allocate((size_t)count * sizeof *slices);
    int64_t first = 0;
    for (int i = 0; i < count; i++) {
        slices[i] = buffer_slice(whole, first, whole.count / count + (i < whole.count % count));
        first += slices[i].count;
    }
    return slices;
}

struct buffer coll_joined(const struct blocks *blocks, int count)
{
    struct buffer whole = block_at(blocks, 0);
    for (int i = 1; i < count; i++)
        whole.count += block_at(blocks, i).count;
    return whole;
}

void coll_scatter_result(struct schedule *schedule, const struct coll_args *args,
                         struct buffer whole)
{
    if (args->rank != 0) {
        schedule_receive(schedule, args->receive.first, 0);
        return;
    }
    schedule_copy(schedule, args->receive.first, buffer_slice(whole, 0, args->receive.first.count));
    int64_t first = args->receive.first.count;
    for (int rank = 1; rank < args->size; rank++) {
        int64_t count = block_at(&args->send, rank).count;
        schedule_send(schedule, buffer_slice(whole, first, count), rank);
        first += count;
    }
}
