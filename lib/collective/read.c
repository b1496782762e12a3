#include "lib/collective/read.h"

#include "lib/collective/messages.h"
#include "lib/p2p/progress.h"

struct expected {
    const struct board *board;
    const struct slot *slot;
    int64_t number;
    int peer;
};

HOT static inline bool has_come(void *subject)
{
    const struct expected *expected = subject;
    return slot_holds(expected->slot, expected->number) ||
           board_has_diverted(expected->board, expected->peer, expected->number);
}

static const struct slot *slot_of(const struct coll_run *run, const struct step *step)
{
    return &board_slots(run->board, run->number, step->round)[step->peer];
}

static bool look_for_peer(struct coll_run *run, const struct step *step)
{
    const _Atomic int64_t *number = &slot_of(run, step)->number;
    const _Atomic int64_t *diverted = &run->board->shared->rows[step->peer].diverted;
    int64_t seen_number = count_read(number), seen_diverted = count_read(diverted);
    if (seen_number == run->number || seen_diverted >= run->number)
        return true;
    run_watch(run, number, seen_number);
    run_watch(run, diverted, seen_diverted);
    return false;
}

HOT bool read_await_peer(struct coll_run *run, const struct step *step)
{
    if (run->form != FORM_BLOCKING || !list_is_empty(&run->pending))
        return look_for_peer(run, step);
    struct expected expected = {run->board, slot_of(run, step), run->number, step->peer};
    struct wait_options how = {.peer_bell = run->board->members[step->peer].bell,
                               .watches_memory = true};
    return progress_until(has_come, &expected, how);
}

/* For a block that is all there, or will be at once. */
static void open_in_memory(struct flow *source, const void *data, int64_t bytes)
{
    source->data = (char *)data;
    source->length = source->window_bytes = bytes;
    source->written = &source->arrived;
    atomic_init(&source->arrived, ALL_BYTES);
}

static ALWAYS_INLINE void open_stream(const struct coll_run *run, struct flow *source,
                                      const struct slot *slot)
{
    const struct board *board = run->board;
    struct staged *staged = segment_at(&runtime.segment, slot->staged);
    const struct stream *stream = slot->heading.slot_bytes == IN_ONE_STREAM
                                      ? &slot->stream
                                      : &staged_streams(staged, board->size)[board->rank];
    source->data = segment_at(&runtime.segment, stream->data);
    if (slot->heading.stride)
        source->data += source->place * round_up(stream->window_bytes, CACHE_LINE);
    source->length = stream->bytes;
    source->window_bytes = stream->is_lent ? ALL_BYTES : stream->window_bytes;
    source->chunks = stream->has_chunks ? (shm_offset *)stream->chunks : NULL;
    source->written = (_Atomic int64_t *)&stream->written;
    source->taken = &staged->taken[board->rank];
    prefetch_for_writing(source->taken);
}

/* A message may come at any time, so it goes straight to the target only if that may be written. */
static void open_diverted(struct coll_run *run, struct flow *flow, struct flow *source)
{
    if (source == flow && *flow->limit == ALL_BYTES) {
        open_in_memory(source, NULL, 0);
        message_receive(run, source, run_buffer(run, flow->step.target));
        return;
    }
    struct buffer copy = message_copy(run, source);
    open_in_memory(source, copy.base, flow->bytes);
    message_receive(run, source, copy);
}

/* Returns false if the writer's call differs so from ours that nothing can be reduced. */
static bool agrees(struct coll_run *run, const struct flow *source, const struct heading *found)
{
    const struct heading *own = &source->heading;
    int peer = source->step.peer;
    if (found->signature != own->signature)
        mismatch_note(&run->mismatch, peer, 0, 0);
    else if (found->reduced_bytes != own->reduced_bytes)
        mismatch_note(&run->mismatch, peer, found->reduced_bytes, own->reduced_bytes);
    else
        run_check_length(run, peer, source->length, source->bytes);
    return found->signature == own->signature && found->reduced_bytes == own->reduced_bytes &&
           (source->length == source->bytes || !own->reduced_bytes);
}

static bool open_source(struct coll_run *run, struct flow *flow, struct flow *source)
{
    source->position = source->window_position = 0;
    source->taken = NULL;
    source->chunks = NULL;
    source->chunk = 0;
    if (source->step.peer == OWN_OPERAND) {
        open_in_memory(source, run_address(run, source->start), flow->bytes);
        return true;
    }
    const struct slot *slot = slot_of(run, &source->step);
    const struct heading *found = &slot->heading;
    bool is_in_slot = slot_holds(slot, run->number);
    bool is_for_us = is_in_slot && found->readers & source->heading.readers;
    /* A writer that has left us out never sends, and the deadlock report will name it. */
    if (!is_for_us && (!is_in_slot || found->signature == source->heading.signature)) {
        open_diverted(run, flow, source);
        return true;
    }
    if (is_for_us && found->slot_bytes > SLOT_DATA_BYTES)
        open_stream(run, source, slot);
    else
        open_in_memory(source, slot->data + source->place * found->stride, found->slot_bytes);
    return agrees(run, source, found);
}

/* A read is its own source, and a fold's are its operands. */
static struct flow *first_source(struct flow *flow)
{
    return flow + (flow->step.kind == STEP_FOLD);
}

static void show_taken(const struct coll_run *run, struct flow *flow, int64_t bytes)
{
    for (struct flow *source = first_source(flow); source < flow + flow->step.span; source++) {
        if (!source->taken)
            continue;
        count_show(source->taken, bytes);
        if (source->window_bytes != source->length || source->length > LONGEST_UNAWAITED_BLOCK)
            doorbell_ring(run->board->members[source->step.peer].bell);
    }
    flow->passed = bytes;
}

/* Returns false, and is over, if the writers' calls do not suit ours. */
static bool open_sources(struct coll_run *run, struct flow *flow)
{
    bool all_agree = true;
    for (struct flow *source = first_source(flow); source < flow + flow->step.span; source++)
        all_agree &= open_source(run, flow, source);
    flow->is_open = true;
    flow->passed = 0;
    if (unlikely(!all_agree))
        show_taken(run, flow, ALL_BYTES);
    return all_agree;
}

/* How many bytes all sources have ready in one piece. */
static int64_t ready_bytes(struct coll_run *run, struct flow *flow, int64_t end)
{
    int64_t bytes = min64(min64(end, *flow->limit) - flow->passed, run->piece_bytes);
    for (struct flow *source = first_source(flow); source < flow + flow->step.span; source++) {
        int64_t written = count_read(source->written);
        INVARIANT(written >= flow->passed);
        if (written == flow->passed) {
            if (source->taken)
                run_watch(run, source->written, written);
            return 0;
        }
        bytes = min64(bytes, written - flow->passed);
        bytes = min64(bytes, flow_room(source));
        if (flow_pane_position(source) == 0 && flow_pane(source))
            source->chunk = *flow_pane(source);
    }
    return bytes;
}

/* Chunks of a block that is not read to its end, after an error, stay out of use. */
static void leave_finished_panes(struct flow *flow)
{
    for (struct flow *source = first_source(flow); source < flow + flow->step.span; source++) {
        if (!source->chunks ||
            (flow_pane_position(source) > 0 && source->position < source->length))
            continue;
        swap_note_read(&runtime.swap, source->chunk);
        source->chunk = 0;
    }
}

static void copy_piece(const struct coll_run *run, struct flow *flow, int64_t bytes)
{
    int holds = run_suspend_lock(run, bytes);
    struct cursor cursor = flow_cursor(run, flow, flow->step.target, flow->passed);
    cursor_unpack(&cursor, flow_pass(flow, bytes), bytes);
    lock_resume(holds);
}

static void fold_piece(const struct coll_run *run, struct flow *flow, int64_t bytes)
{
    const struct folding *folding = &run->folding;
    int count = flow->step.span - 1;
    for (int i = 0; i < count; i++)
        folding->operands[i] = flow_pass(&flow[1 + i], bytes);
    int holds = run_suspend_lock(run, folding->reducer.kernel ? bytes * count : 0);
    fold(folding, count, run_address(run, flow->start) + flow->passed,
         (int)bytes / (int)folding->unit_bytes);
    lock_resume(holds);
}

bool read_advance(struct coll_run *run, struct flow *flow)
{
    bool folds = flow->step.kind == STEP_FOLD;
    if (!flow->is_open && !look_for_peer(run, &flow->step))
        return false;
    if ((!flow->is_open && !open_sources(run, flow)) || (!folds && !flow->data))
        return true;

    int64_t end = folds ? flow->bytes : min64(flow->bytes, flow->length);
    int64_t bytes = ready_bytes(run, flow, end);
    if (bytes > 0) {
        (folds ? fold_piece : copy_piece)(run, flow, bytes);
        leave_finished_panes(flow);
    }
    bool is_over = flow->passed + bytes == end;
    if (bytes > 0 || is_over)
        show_taken(run, flow, is_over ? ALL_BYTES : flow->passed + bytes);
    run->has_news |= bytes > 0 && !is_over;
    return is_over;
}

/* One piece that is all there needs no account of how far it has got. */
static bool read_at_once(const struct coll_run *run, struct flow *flow)
{
    const struct slot *slot = slot_of(run, &flow->step);
    if (flow->bytes >= LARGEST_PIECE || !flow->start || *flow->limit != ALL_BYTES ||
        !slot_holds(slot, run->number) || slot->heading.slot_bytes <= SLOT_DATA_BYTES ||
        !heading_suits(&slot->heading, &flow->heading))
        return false;
    if (flow->step.peer + 1 < run->board->size)
        __builtin_prefetch(slot + 1);
    open_stream(run, flow, slot);
    if (flow->length != flow->bytes || flow->window_bytes != flow->bytes ||
        count_read(flow->written) != flow->bytes)
        return false;
    shm_offset chunk = flow->chunks ? flow->chunks[0] : 0;
    copy_bytes(run_address(run, flow->start),
               chunk ? segment_at(&runtime.segment, chunk) : flow->data, (size_t)flow->bytes);
    if (flow->chunks)
        swap_note_read(&runtime.swap, chunk);
    count_show(flow->taken, ALL_BYTES);
    return true;
}

struct flow *read_open(struct coll_run *run, struct flow *flow)
{
    if (flow->step.kind == STEP_READ && read_at_once(run, flow))
        return flow->following;
    flow->is_open = false;
    /* Where all fold, all see a mismatch, and they may not even agree on the rounds to come. */
    if (flow->step.kind == STEP_FOLD && !open_sources(run, flow))
        return flow->step.is_all_to_all ? NULL : flow->following;
    if (!read_advance(run, flow)) {
        list_append(&run->pending, &flow->link);
        run->pending_receives++;
    }
    return flow->following;
}
