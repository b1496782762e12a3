#include "lib/collective/publish.h"

#include "lib/collective/messages.h"

enum {
    /* Data that goes one way is cut into about this many pieces, so that both copies overlap. */
    PIECES_ONE_WAY = 8,
    /* Up to here, waiting for the readers costs more than a copy. */
    LONGEST_COPIED_BLOCK = 16 * KIB,
    /* What is published as it is reduced should be read while it is still in the cache. */
    PIPED_WINDOW_BYTES = 2 * LARGEST_PIECE,
};

/* For readers that share a cache with us, and for others. */
static THREAD_LOCAL struct handover handovers[2];

static int block_count(const struct flow *first)
{
    return first->step.is_one_block ? 1 : first->step.span;
}

/* Whether the block's readers may hold its writer up. Otherwise it must be staged whole. */
static bool may_await_readers(const struct flow *block)
{
    return block->step.is_all_to_all || block->bytes > LONGEST_UNAWAITED_BLOCK;
}

static void plan_block(const struct coll_run *run, struct flow *block, int64_t most_bytes)
{
    int64_t piece_bytes = LARGEST_PIECE;
    if (block->swaps && block->step.is_all_to_all)
        most_bytes = min64(most_bytes, SWAPPED_PANES * SWAP_CHUNK_BYTES);
    if (!block->step.is_all_to_all && !run->is_crowded)
        piece_bytes = round_up(max64(block->bytes / PIECES_ONE_WAY, 1), SMALLEST_PIECE);
    piece_bytes = min64(min64(piece_bytes, LARGEST_PIECE), most_bytes);
    block->piece_bytes = max64(piece_bytes / run->folding.unit_bytes, 1) * run->folding.unit_bytes;
    block->staged_bytes = block->bytes;
    if (block->bytes > most_bytes && may_await_readers(block))
        block->staged_bytes = max64(most_bytes / block->piece_bytes, 1) * block->piece_bytes;
}

void publication_plan(const struct coll_run *run, struct flow *first)
{
    int64_t most_bytes = staging_window_bytes(block_count(first), run->is_crowded);
    if (first->step.lag && !run->is_crowded)
        most_bytes = PIPED_WINDOW_BYTES;
    bool is_row = first->bytes <= LONGEST_COPIED_BLOCK;
    struct heading *heading = &first->heading;
    heading->readers = 0;
    for (struct flow *each = first; each < first + first->step.span; each++) {
        is_row &= each->bytes == first->bytes && each->place == each - first;
        heading->readers |= reader_bit(each->step.peer);
    }
    if (!first->step.is_one_block && !is_row)
        heading->slot_bytes = IN_STREAMS;
    else if (first->bytes * block_count(first) > SLOT_DATA_BYTES)
        heading->slot_bytes = IN_ONE_STREAM;
    if (!first->step.is_one_block && is_row)
        heading->stride = publication_fits_slot(first) ? heading->slot_bytes : 1;

    bool has_one_reader = first->step.span == 1 || heading->slot_bytes == IN_STREAMS;
    for (struct flow *each = first; each < first + first->step.span; each++) {
        each->swaps = has_one_reader && each->bytes >= SHORTEST_SWAP &&
                      SWAP_CHUNK_BYTES % run->folding.unit_bytes == 0;
        plan_block(run, each, most_bytes / CACHE_LINE * CACHE_LINE);
    }
}

void publication_pack(const struct coll_run *run, const struct flow *first, char *data)
{
    for (int i = 0; i < block_count(first); i++)
        buffer_pack(data + i * first->bytes, run_buffer(run, first[i].step.source));
}

/* Where all wait for all, only the last to come wakes the others. Of two that come at once, the
 * fence makes one see the other. */
HOT void publication_wake_sleepers(const struct coll_run *run, const struct flow *first)
{
    atomic_thread_fence(memory_order_seq_cst);
    if (first->step.is_all_to_all &&
        !board_have_all_published(run->board, run->number, first->step.round))
        return;
    for (const struct flow *each = first; each < first + first->step.span; each++)
        board_wake(run->board, each->step.peer);
}

/* Where the readers can reach the block as it is, or 0. */
static shm_offset lend(const struct coll_run *run, const struct flow *first,
                       const struct flow *block)
{
    if (block->bytes <= LONGEST_COPIED_BLOCK || !may_await_readers(block) ||
        first->step.is_snapshot || !block->start)
        return 0;
    return segment_offset_of(&runtime.segment, run_address(run, block->start),
                             (size_t)block->bytes);
}

/* Returns the room that it needs in the staging area. */
static int64_t open_block(const struct coll_run *run, const struct flow *first, struct flow *block)
{
    block->window_bytes = lend(run, first, block) ? ALL_BYTES : block->staged_bytes;
    block->position = block->window_position = block->known_taken = 0;
    block->chunks = NULL;
    block->chunk = 0;
    return block->window_bytes == ALL_BYTES ? 0 : round_up(block->window_bytes, CACHE_LINE);
}

static bool has_one_stream(const struct flow *first)
{
    return first->heading.slot_bytes == IN_ONE_STREAM;
}

static void describe_streams(const struct coll_run *run, struct flow *first, struct staged *staged,
                             struct slot *slot, char *data)
{
    for (struct flow *block = first; block < first + block_count(first); block++) {
        bool is_lent = block->window_bytes == ALL_BYTES;
        block->data = data;
        data += is_lent ? 0 : round_up(block->window_bytes, CACHE_LINE);
        if (has_one_stream(first) && block != first)
            continue;
        struct stream *stream = has_one_stream(first)
                                    ? &slot->stream
                                    : &staged_streams(staged, run->board->size)[block->step.peer];
        stream->bytes = block->bytes;
        stream->data = is_lent ? lend(run, first, block) : staging_offset_of(block->data);
        stream->window_bytes = is_lent ? 0 : (int32_t)block->window_bytes;
        stream->is_lent = is_lent;
        stream->has_chunks = block->swaps && !is_lent;
        atomic_init(&stream->written, 0);
        block->written = &stream->written;
        block->chunks = stream->has_chunks ? stream->chunks : NULL;
    }
    slot->staged = staging_offset_of(staged);
}

/* Whether all readers of the block have taken so many bytes. If not, it watches one. */
static bool readers_took(struct coll_run *run, const struct flow *first, struct flow *block,
                         int64_t bytes)
{
    if (block->known_taken >= bytes)
        return true;
    int64_t least = ALL_BYTES;
    int reader_count = first->step.is_one_block ? first->step.span : 1;
    for (const struct flow *each = block; each < block + reader_count; each++) {
        const _Atomic int64_t *count = &first->taken[each->step.peer];
        int64_t taken = count_read(count);
        if (taken < bytes) {
            run_watch(run, count, taken);
            return false;
        }
        least = min64(least, taken);
    }
    block->known_taken = least;
    return true;
}

/* Its reader has taken the first byte of what the pane held before, and so has seen the entry. */
static void enter_pane(struct flow *block)
{
    shm_offset *pane = flow_pane(block);
    block->chunk = pane && swap_has_chunk(&runtime.swap) ? swap_take(&runtime.swap) : 0;
    if (pane)
        *pane = block->chunk;
}

static void copy_piece(const struct coll_run *run, struct flow *block, int64_t bytes)
{
    if (block->chunks && flow_pane_position(block) == 0)
        enter_pane(block);
    struct cursor cursor = flow_cursor(run, block, block->step.source, block->position);
    int holds = run_suspend_lock(run, bytes);
    bool is_far = block->step.is_one_block && block->step.span > 1
                      ? run->board->has_far_members
                      : run->board->members[block->step.peer].is_far;
    if (block->chunk)
        cursor_pack(&cursor, flow_pass(block, bytes), bytes);
    else
        cursor_hand_over(&cursor, &handovers[is_far], flow_pass(block, bytes), bytes);
    lock_resume(holds);
}

/* Returns whether there is something new to read. */
static bool write_piece(struct coll_run *run, const struct flow *first, struct flow *block)
{
    int64_t end = min64(block->bytes, *first->limit);
    if (end <= block->position)
        return false;
    if (block->window_bytes == ALL_BYTES) {
        block->position = end;
    } else {
        end = min64(end, block->position + min64(block->piece_bytes, flow_room(block)));
        if (!readers_took(run, first, block, end - block->window_bytes))
            return false;
        copy_piece(run, block, end - block->position);
    }
    if (!has_one_stream(first))
        count_show(block->written, end);
    return true;
}

/* A lent block is the user's again when it has been read. A long one might not have fitted, so it
 * waits for its readers to come even when it did. */
static bool is_delivered(struct coll_run *run, const struct flow *first, struct flow *block)
{
    if (block->window_bytes == ALL_BYTES)
        return readers_took(run, first, block, ALL_BYTES);
    return block->step.is_all_to_all || !may_await_readers(block) ||
           readers_took(run, first, block, 1);
}

/* Returns whether it wrote anything. */
static bool write_pieces(struct coll_run *run, struct flow *first)
{
    bool has_written = false, is_over = true;
    int64_t passed = ALL_BYTES;
    for (struct flow *block = first; block < first + block_count(first); block++) {
        has_written |= write_piece(run, first, block);
        if (block->position < block->bytes)
            passed = min64(passed, block->position);
        is_over &= block->position == block->bytes && is_delivered(run, first, block);
    }
    if (has_written && has_one_stream(first))
        count_show(first->written, min64(passed, first->bytes));
    first->passed = passed;
    first->is_open = !is_over;
    if (is_over)
        count_show(&first->taken[run->board->rank], ALL_BYTES);
    else
        run->has_news |= has_written;
    return has_written;
}

bool publication_advance(struct coll_run *run, struct flow *first)
{
    if (write_pieces(run, first))
        for (const struct flow *each = first; each < first + first->step.span; each++)
            doorbell_ring(run->board->members[each->step.peer].bell);
    return !first->is_open;
}

/* Returns false if the staging area has no room. */
static bool stage(struct coll_run *run, struct flow *first)
{
    int size = run->board->size;
    int64_t heading_bytes = staged_heading_bytes(size), data_bytes = 0;
    if (!has_one_stream(first))
        heading_bytes += size * (int64_t)sizeof(struct stream);
    for (struct flow *block = first; block < first + block_count(first); block++)
        data_bytes += open_block(run, first, block);
    int64_t alignment = data_bytes < PREFETCH_PAGE ? LINE_PAIR : PREFETCH_PAGE;
    struct staged *staged = staging_take(size, heading_bytes + alignment + data_bytes);
    if (!staged)
        return false;

    first->taken = staged->taken;
    atomic_init(&staged->taken[run->board->rank], 0);
    for (const struct flow *each = first; each < first + first->step.span; each++)
        atomic_init(&staged->taken[each->step.peer], 0);
    /* Readers poll the slot, so what goes there waits until the first pieces are written. */
    struct slot draft, *slot = publication_slot(run, first);
    uintptr_t data = ((uintptr_t)staged + (uintptr_t)(heading_bytes + alignment - 1)) & -alignment;
    describe_streams(run, first, staged, &draft, (char *)data);
    write_pieces(run, first);
    slot->staged = draft.staged;
    if (has_one_stream(first)) {
        memcpy(&slot->stream, &draft.stream, offsetof(struct stream, chunks));
        first->written = &slot->stream.written;
    }
    if (has_one_stream(first) && first->chunks) {
        slot->stream.chunks[0] = first->chunk;
        first->chunks = slot->stream.chunks;
    }
    publication_announce(run, first, slot);
    if (first->is_open) {
        list_append(&run->pending, &first->link);
        run->pending_sends++;
    }
    return true;
}

static void divert(struct coll_run *run, struct flow *first)
{
    board_divert(run->board, run->number);
    struct buffer source = {0};
    for (struct flow *each = first; each < first + first->step.span; each++) {
        if (each < first + block_count(first))
            source = run_buffer(run, each->step.source);
        if (each < first + block_count(first) && first->step.is_snapshot) {
            struct buffer copy = message_copy(run, each);
            buffer_copy(copy, source);
            source = copy;
        }
        message_send(run, each, source);
    }
    first->passed = ALL_BYTES;
}

bool publication_open(struct coll_run *run, struct flow *first)
{
    bool is_complete = *first->limit == ALL_BYTES;
    if (publication_fits_slot(first) && !is_complete)
        return false;
    do {
        if (!board_has_free_slot(run->board, run->number, first->step.round))
            continue;
        if (publication_fits_slot(first))
            publication_fill_slot(run, first);
        if (publication_fits_slot(first) || stage(run, first))
            return true;
    } while (run->form == FORM_BLOCKING && board_await_room(run->board));
    if (is_complete)
        divert(run, first);
    return is_complete;
}
