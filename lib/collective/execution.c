#include "lib/collective/execution.h"

#include "lib/collective/mismatch.h"
#include "lib/datatype/datatype.h"
#include "lib/object/checks.h"
#include "lib/p2p/progress.h"
#include "lib/p2p/send.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_IDLE = 4, KEPT_MESSAGES = 128 };

/* A tag holds this bit, the collective's form, and its number among those of that form. */
enum { TAG_WITHIN_GROUP = 1, TAG_FORM_SHIFT = 1, TAG_NUMBER_SHIFT = 3 };

struct message {
    struct transfer transfer;
    struct combiner combiner;
};

struct execution {
    struct request request;
    struct task task;
    struct comm *comm;
    struct reducer reducer;
    int tag;
    struct schedule schedule;
    struct message *messages;
    int message_capacity;

    int next_step, next_message;
    int pending_sends, pending_receives;
    bool runs_in_tasks;
    struct mismatch mismatch;
};

/* Finished executions keep their memory for the next, so a collective allocates nothing. */
static struct execution *idle[MOST_IDLE];
static int idle_count;

static bool is_held_up(const struct execution *execution)
{
    const struct schedule *schedule = &execution->schedule;
    enum step_kind next = execution->next_step < schedule->step_count
                              ? schedule->steps[execution->next_step].kind
                              : STEP_WAIT;
    if (next == STEP_WAIT)
        return execution->pending_sends + execution->pending_receives > 0;
    return next == STEP_WAIT_RECEIVES && execution->pending_receives > 0;
}

static void resume_if_free(struct execution *execution)
{
    if (execution->runs_in_tasks && !is_held_up(execution))
        task_schedule(&execution->task);
}

static void on_sent(struct request *request)
{
    struct execution *execution = request->owner;
    execution->pending_sends--;
    resume_if_free(execution);
}

static void check_length(struct execution *execution, int rank, int64_t bytes, struct buffer target)
{
    int64_t room = buffer_bytes(target);
    if (unlikely(bytes != room) && (bytes > room || execution->schedule.needs_whole_messages))
        mismatch_note(&execution->mismatch, rank, bytes, room);
}

static void on_received(struct request *request)
{
    struct execution *execution = request->owner;
    const struct transfer *receive = CONTAINER_OF(request, struct transfer, request);
    check_length(execution, receive->matched.source, receive->bytes, receive->buffer);
    execution->pending_receives--;
    resume_if_free(execution);
}

/* The two groups of an intercommunicator share a context and reuse each other's ranks, so the tag
 * tells messages within a group from those between them. */
static struct envelope envelope_for(const struct execution *execution, int peer, int source)
{
    const struct comm *comm = execution->comm;
    int tag = execution->tag | (peer < comm->size ? TAG_WITHIN_GROUP : 0);
    return envelope_on(comm, CHANNEL_COLLECTIVE, source, tag);
}

static void start_send(struct execution *execution, const struct step *step)
{
    const struct comm *comm = execution->comm;
    struct peer *peer = step->peer < comm->size ? comm->group->members[step->peer]
                                                : comm->peers[step->peer - comm->size];
    struct envelope envelope = envelope_for(execution, step->peer, comm->rank);
    if (send_try_short(peer, envelope, step->source))
        return;
    struct transfer *send = &execution->messages[execution->next_message++].transfer;
    request_init_internal(&send->request, on_sent, execution);
    send_prepare(send, peer, envelope, step->source, false);
    execution->pending_sends++;
    send_start(send);
}

static void start_receive(struct execution *execution, const struct step *step)
{
    struct message *message = &execution->messages[execution->next_message++];
    bool combines = step->kind != STEP_RECEIVE;
    if (combines)
        message->combiner = (struct combiner){
            .kernel = execution->reducer.kernel,
            .element_bytes = execution->reducer.element_bytes,
            .incoming_is_left = step->kind == STEP_RECEIVE_LEFT,
            .other = buffer_start(step->source),
        };
    int size = execution->comm->size;
    int source = step->peer < size ? step->peer : step->peer - size;
    request_init_internal(&message->transfer.request, on_received, execution);
    receive_prepare(&message->transfer, envelope_for(execution, step->peer, source), step->target,
                    combines ? &message->combiner : NULL);
    execution->pending_receives++;
    receive_start(&message->transfer);
}

static void reduce(const struct reducer *reducer, const struct step *step)
{
    struct buffer right = {(void *)step->right, step->target.count, step->target.type};
    if (reducer->kernel)
        reducer->kernel(buffer_start(step->target), buffer_start(step->source), buffer_start(right),
                        buffer_bytes(right) / reducer->element_bytes);
    else if (right.count > 0)
        op_apply(reducer->op, reducer->datatype, step->source.base, right.base, right.count);
}

static void take_step(struct execution *execution, const struct step *step)
{
    switch (step->kind) {
    case STEP_SEND:
        start_send(execution, step);
        break;
    case STEP_RECEIVE:
    case STEP_RECEIVE_LEFT:
    case STEP_RECEIVE_RIGHT:
        start_receive(execution, step);
        break;
    case STEP_COPY:
        check_length(execution, execution->comm->rank, buffer_bytes(step->source), step->target);
        buffer_copy(step->target, step->source);
        break;
    case STEP_REDUCE:
        reduce(&execution->reducer, step);
        break;
    case STEP_WAIT_RECEIVES:
    case STEP_WAIT:
        break;
    }
}

/* Takes steps until one must wait. Returns whether the collective is over. */
static bool advance(struct execution *execution)
{
    while (!is_held_up(execution)) {
        if (execution->next_step == execution->schedule.step_count)
            return true;
        take_step(execution, &execution->schedule.steps[execution->next_step++]);
    }
    return false;
}

static void rewind_schedule(struct execution *execution)
{
    execution->next_step = 0;
    execution->next_message = 0;
    execution->mismatch.error_class = MPI_SUCCESS;
}

/* While it runs, a transfer that ends at once or a user's operation must not schedule it again. */
static bool run_task(struct task *task)
{
    struct execution *execution = CONTAINER_OF(task, struct execution, task);
    execution->runs_in_tasks = false;
    if (advance(execution))
        request_complete(&execution->request);
    else
        execution->runs_in_tasks = true;
    return true;
}

/* The user may free the datatypes and the operation as soon as the call returns. */
static void hold_arguments(struct execution *execution)
{
    const struct schedule *schedule = &execution->schedule;
    for (int i = 0; i < schedule->step_count; i++) {
        if (schedule->steps[i].target.type)
            dtype_retain(schedule->steps[i].target.type);
        if (schedule->steps[i].source.type)
            dtype_retain(schedule->steps[i].source.type);
    }
    if (execution->reducer.op) {
        object_retain(&execution->reducer.op->object);
        object_retain(&execution->reducer.datatype->object);
    }
}

static void release_arguments(struct execution *execution)
{
    const struct schedule *schedule = &execution->schedule;
    for (int i = 0; i < schedule->step_count; i++) {
        if (schedule->steps[i].target.type)
            dtype_release(schedule->steps[i].target.type);
        if (schedule->steps[i].source.type)
            dtype_release(schedule->steps[i].source.type);
    }
    if (execution->reducer.op) {
        object_release(&execution->reducer.op->object);
        object_release(&execution->reducer.datatype->object);
    }
}

static void recycle(struct execution *execution)
{
    release_arguments(execution);
    if (idle_count < MOST_IDLE && execution->message_capacity <= KEPT_MESSAGES) {
        schedule_clear(&execution->schedule);
        idle[idle_count++] = execution;
        return;
    }
    schedule_free(&execution->schedule);
    free(execution->messages);
    free(execution);
}

static struct execution *prepare(const struct collective *collective,
                                 const struct algorithm *algorithm, bool ends_with_barrier, int tag)
{
    struct execution *execution =
        idle_count > 0 ? idle[--idle_count] : allocate_zeroed(1, sizeof *execution);
    execution->tag = tag;
    execution->comm = collective->comm;
    execution->reducer = collective->reducer;
    execution->task.run = run_task;

    struct schedule *schedule = &execution->schedule;
    schedule->power = reducer_takes_pieces(&collective->reducer) ? REDUCER_ON_ARRIVAL
                      : collective->reducer.kernel               ? REDUCER_ANYWHERE
                                                                 : REDUCER_INTO_RIGHT;
    catalog_build(schedule, &collective->args, algorithm);
    if (collective->args.kind == COLL_BCAST && tolerates_openmpi_habits())
        schedule->needs_whole_messages = false;
    if (ends_with_barrier) {
        schedule_wait(schedule);
        barrier_dissemination(schedule, &collective->args);
    }
    if (schedule->message_count > execution->message_capacity) {
        execution->message_capacity = schedule->message_count;
        free(execution->messages);
        execution->messages = allocate((size_t)schedule->message_count * sizeof(struct message));
    }
    hold_arguments(execution);
    return execution;
}

static int start(struct request *request)
{
    struct execution *execution = (struct execution *)request;
    rewind_schedule(execution);
    run_task(&execution->task);
    return MPI_SUCCESS;
}

static int report(struct request *request, MPI_Status *status)
{
    status_fill_empty(status);
    return mismatch_report(&((struct execution *)request)->mismatch);
}

static int destroy(struct request *request)
{
    recycle((struct execution *)request);
    return MPI_SUCCESS;
}

static bool may_go_on(void *execution)
{
    return !is_held_up(execution);
}

static int run_to_end(struct execution *execution)
{
    rewind_schedule(execution);
    while (!advance(execution))
        progress_until(may_go_on, execution, (struct wait){0});
    int error = mismatch_report(&execution->mismatch);
    recycle(execution);
    return error;
}

int execution_launch(const struct collective *collective, const struct algorithm *algorithm,
                     bool ends_with_barrier, struct form form, uint64_t number)
{
    static const struct request_class nonblocking = {.report = report, .destroy = destroy};
    static const struct request_class persistent = {
        .start = start, .report = report, .destroy = destroy};

    int tag = (int)(number << TAG_NUMBER_SHIFT & INT32_MAX) | (int)form_index(form)
                                                                  << TAG_FORM_SHIFT;
    struct execution *execution = prepare(collective, algorithm, ends_with_barrier, tag);
    int64_t missing_bytes = execution->schedule.missing_bytes;
    if (unlikely(missing_bytes)) {
        recycle(execution);
        return fail(MPI_ERR_NO_MEM,
                    "cannot get %" PRId64 " bytes of scratch memory\n"
                    "  Pass the data in several smaller calls.",
                    missing_bytes);
    }
    if (!form.request)
        return run_to_end(execution);

    *form.request = &execution->request;
    request_init(&execution->request, form.is_persistent ? &persistent : &nonblocking,
                 &collective->comm->object);
    return form.is_persistent ? MPI_SUCCESS : start(&execution->request);
}
