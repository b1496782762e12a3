#include "lib/collective/execution.h"

#include "lib/collective/cache.h"
#include "lib/collective/messages.h"
#include "lib/collective/publish.h"
#include "lib/collective/read.h"
#include "lib/object/status.h"
#include "lib/p2p/progress.h"

static void copy(struct coll_run *run, const struct flow *flow)
{
    struct buffer source = run_buffer(run, flow->step.source);
    int64_t bytes = buffer_bytes(source);
    run_check_length(run, run->comm->rank, bytes, flow->bytes);
    int holds = run_suspend_lock(run, bytes);
    if (likely(flow->start && buffer_is_dense(source) && bytes <= flow->bytes))
        copy_bytes(run_address(run, flow->start), buffer_start(source), (size_t)bytes);
    else
        buffer_copy(run_buffer(run, flow->step.target), source);
    lock_resume(holds);
}

static void reduce(const struct coll_run *run, const struct flow *flow)
{
    const struct reducer *reducer = &run->folding.reducer;
    struct buffer target = run_buffer(run, flow->step.target), right = flow->step.target;
    struct buffer left = run_buffer(run, flow->step.source);
    right.base = (void *)flow->step.right;
    right = run_buffer(run, right);
    if (reducer->kernel) {
        int holds = run_suspend_lock(run, flow->bytes);
        reducer->kernel(buffer_start(target), buffer_start(left), buffer_start(right),
                        flow->unit_count);
        lock_resume(holds);
    } else if (right.count > 0) {
        op_apply(reducer->op, reducer->datatype, left.base, right.base, right.count);
    }
}

static bool all_have_entered(struct coll_run *run)
{
    struct shared_board *shared = run->board->shared;
    int absent = board_find_absent(run->board, run->number);
    if ((absent >= 0) != run->is_awaiting_all) {
        run->is_awaiting_all = absent >= 0;
        atomic_fetch_add(&shared->awaiting, absent >= 0 ? 1 : -1);
    }
    if (absent < 0)
        return true;
    int64_t entered = count_read(&shared->rows[absent].entered);
    run_watch(run, &shared->rows[absent].entered, entered);
    run->has_news |= entered >= run->number;
    return false;
}

/* Returns false if the step must wait. */
static bool take_plain_step(struct coll_run *run, struct flow *flow)
{
    switch (flow->step.kind) {
    case STEP_SEND:
        message_send(run, flow, run_buffer(run, flow->step.source));
        return true;
    case STEP_COPY:
        /* Nobody waits for a copy, so a long one fills a pause in the streams. */
        if (run->has_news && flow->bytes > LARGEST_PIECE)
            return false;
        copy(run, flow);
        return true;
    case STEP_REDUCE:
        reduce(run, flow);
        return true;
    case STEP_WAIT_RECEIVES:
        return run->pending_receives == 0;
    case STEP_WAIT:
        return run->pending_sends + run->pending_receives == 0;
    case STEP_AWAIT_ALL:
        return all_have_entered(run);
    default:
        message_receive(run, flow, run_buffer(run, flow->step.target));
        return true;
    }
}

/* Returns the flow to start next, which is the same one if it must wait. */
static ALWAYS_INLINE struct flow *take_step(struct coll_run *run, struct flow *flow)
{
    if (flow->step.kind == STEP_PUBLISH)
        return publication_start(run, flow) ? flow->following : flow;
    if (flow->step.kind == STEP_READ)
        return read_start(run, flow);
    if (flow->step.kind == STEP_FOLD)
        return fold_start(run, flow);
    return take_plain_step(run, flow) ? flow->following : flow;
}

static void advance_pending(struct coll_run *run)
{
    for (struct list *link = run->pending.next; link != &run->pending;) {
        struct flow *flow = CONTAINER_OF(link, struct flow, link);
        link = link->next;
        bool publishes = flow->step.kind == STEP_PUBLISH;
        if (publishes ? publication_advance(run, flow) : read_advance(run, flow)) {
            list_remove(&flow->link);
            --*(publishes ? &run->pending_sends : &run->pending_receives);
        }
    }
}

/* Takes steps until one must wait. Returns whether the collective is over. */
static ALWAYS_INLINE bool advance(struct coll_run *run)
{
    run->has_news = false;
    run->watch_count = 0;
    if (!list_is_empty(&run->pending))
        advance_pending(run);
    for (struct flow *flow = run->next; flow; flow = run->next) {
        run->next = take_step(run, flow);
        if (run->next == flow)
            return false;
    }
    return run->pending_sends + run->pending_receives == 0;
}

HOT static inline bool can_advance(void *subject)
{
    const struct coll_run *run = subject;
    for (const struct watch *each = run->watches; each < run->watches + run->watch_count; each++)
        if (atomic_load_explicit(each->word, memory_order_relaxed) != each->value)
            return true;
    return run->has_news;
}

static inline void begin(struct coll_run *run)
{
    run->next = run->first;
    run->mismatch.error_class = MPI_SUCCESS;
    if (run->board)
        run->number = board_enter(run->board, run->awaits_all);
}

HOT int execution_block(struct coll_run *run)
{
    begin(run);
    while (!advance(run))
        progress_until(can_advance, run,
                       (struct wait_options){.watches_memory = run->watch_count > 0});
    if (run->board) {
        board_finish(run->board, run->number);
        /* A rank that has entered a blocking call has finished those before it. */
        if (run->hears_from_all && likely(!run->mismatch.error_class))
            run->board->finished_by_all = run->number - 1;
    }
    return unlikely(run->mismatch.error_class) ? mismatch_report(&run->mismatch) : MPI_SUCCESS;
}

/* Requests end in any order, and the board shows up to where all have. */
static void complete(struct coll_run *run)
{
    struct board *board = run->board;
    if (board) {
        list_remove(&run->link);
        const struct coll_run *oldest = CONTAINER_OF(board->unfinished.next, struct coll_run, link);
        board_finish(board,
                     list_is_empty(&board->unfinished) ? board->entered : oldest->number - 1);
    }
    request_complete(&run->request);
}

/* While it is not resting, nothing schedules it, so it never runs twice at once. At its start it
 * does all that it can, since the program may now compute for long. */
static void advance_request(struct coll_run *run, bool is_start)
{
    run->is_resting = false;
    do {
        if (advance(run)) {
            complete(run);
            return;
        }
    } while (is_start && run->has_news);
    run->is_resting = true;
    if (run->has_news || run->watch_count > 0)
        task_schedule(&run->task);
}

static bool run_task(struct task *task)
{
    struct coll_run *run = CONTAINER_OF(task, struct coll_run, task);
    bool can_go_on = can_advance(run);
    if (can_go_on)
        advance_request(run, false);
    else
        task_schedule(task);
    return can_go_on;
}

static int start(struct request *request)
{
    struct coll_run *run = (struct coll_run *)request;
    begin(run);
    if (run->board)
        list_append(&run->board->unfinished, &run->link);
    advance_request(run, true);
    return MPI_SUCCESS;
}

static int report(struct request *request, MPI_Status *status)
{
    status_fill_empty(status);
    const struct mismatch *mismatch = &((struct coll_run *)request)->mismatch;
    return mismatch->error_class ? mismatch_report(mismatch) : MPI_SUCCESS;
}

static int destroy(struct request *request)
{
    struct coll_run *run = (struct coll_run *)request;
    if (run->form == FORM_PERSISTENT && run->board)
        board_leave(run->board);
    cache_release(run);
    return MPI_SUCCESS;
}

struct request *execution_request(struct coll_run *run)
{
    static const struct request_class nonblocking = {.report = report, .destroy = destroy};
    static const struct request_class persistent = {
        .start = start, .report = report, .destroy = destroy};
    bool is_persistent = run->form == FORM_PERSISTENT;
    request_init(&run->request, is_persistent ? &persistent : &nonblocking, &run->comm->object);
    run->task.run = run_task;
    if (!is_persistent)
        start(&run->request);
    return &run->request;
}
