#include "lib/check/partitions.h"

#include "lib/check/claims.h"
#include "lib/datatype/datatype.h"

#include <stdlib.h>

/* Later ones go unchecked. */
enum { MAX_PARTITIONS = 4096 };

struct partition_claims {
    bool is_receive, is_started;
    int count;
    struct claims items[];
};

struct partition_claims *partitions_create(const struct visit *visit)
{
    struct operands operands = operands_of(visit);
    int count = operands.count * (int)min64(call_number(visit->call, "partitions"), MAX_PARTITIONS);
    struct partition_claims *partitions =
        allocate_zeroed(1, sizeof *partitions + (size_t)count * sizeof *partitions->items);
    partitions->is_receive = call_has(visit->call, "source");
    partitions->count = count;
    struct side *side = &operands.items[0].side;
    side->count = call_number(visit->call, "count");
    for (int i = 0; i < count; i++) {
        partitions->items[i] = claims_of_operands(&operands, visit->site);
        side->base = side_block(side, 0, side->count).base;
    }
    return partitions;
}

void partitions_free(struct partition_claims *partitions)
{
    for (int i = 0; i < partitions->count; i++)
        claims_free(&partitions->items[i]);
    free(partitions);
}

void partitions_start(struct partition_claims *partitions)
{
    partitions->is_started = true;
    for (int i = 0; partitions->is_receive && i < partitions->count; i++)
        claims_hold(&partitions->items[i], false);
}

void partitions_complete(struct partition_claims *partitions, const struct site *completer)
{
    partitions->is_started = false;
    for (int i = 0; i < partitions->count; i++)
        claims_release(&partitions->items[i], completer);
}

static void hold_range(struct partition_claims *partitions, int64_t first, int64_t last)
{
    for (int64_t i = max64(first, 0); i <= last && i < partitions->count; i++)
        if (!partitions->items[i].items[0]->is_pending)
            claims_hold(&partitions->items[i], false);
}

void partitions_note_ready(struct partition_claims *partitions, const struct visit *visit)
{
    const struct call *call = visit->call;
    if (partitions->is_receive || !partitions->is_started)
        return;
    if (call_has(call, "partition"))
        hold_range(partitions, call_number(call, "partition"), call_number(call, "partition"));
    if (call_has(call, "partition_low"))
        hold_range(partitions, call_number(call, "partition_low"),
                   call_number(call, "partition_high"));
    const int *list = call_pointer(call, "array_of_partitions");
    for (int i = 0; list && i < call_number(call, "length"); i++)
        hold_range(partitions, list[i], list[i]);
}

void partitions_note_arrival(struct partition_claims *partitions, const struct visit *visit)
{
    int64_t index = call_number(visit->call, "partition");
    if (*(const int *)call_pointer(visit->call, "flag") && index >= 0 && index < partitions->count)
        claims_release(&partitions->items[index], visit->site);
}
