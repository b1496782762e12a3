#include "lib/fortran/scratch.h"

#include <stdlib.h>

struct scratch_block {
    struct scratch_block *next;
    _Alignas(max_align_t) char data[];
};

void *scratch_take(struct scratch *scratch, size_t bytes)
{
    if (bytes <= sizeof scratch->on_stack - scratch->used) {
        char *memory = scratch->on_stack + scratch->used;
        scratch->used += (size_t)round_up((int64_t)bytes, _Alignof(max_align_t));
        return memory;
    }
    struct scratch_block *block = allocate(sizeof *block + bytes);
    block->next = scratch->blocks;
    scratch->blocks = block;
    return block->data;
}

void scratch_free(struct scratch *scratch)
{
    while (scratch->blocks) {
        struct scratch_block *block = scratch->blocks;
        scratch->blocks = block->next;
        free(block);
    }
}
