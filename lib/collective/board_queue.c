/* Nonblocking collectives on a board wait in its queue, of which only the oldest advances. */
#include "lib/collective/brief.h"
#include "lib/object/status.h"

#include <stdlib.h>

struct entry {
    struct request request;
    struct list link;
    bool is_brief, is_over;
    struct mismatch mismatch;
    union {
        struct brief brief;
        struct {
            struct collective collective;
            struct meeting meeting;
        };
    };
};

/* The latest to have been freed, so that one after another needs no allocation. */
static struct entry *spare;

static int report(struct request *request, MPI_Status *status)
{
    status_fill_empty(status);
    return mismatch_report(&((struct entry *)request)->mismatch);
}

static int destroy(struct request *request)
{
    struct entry *entry = (struct entry *)request;
    if (!entry->is_brief)
        meeting_release(&entry->meeting);
    if (spare)
        free(entry);
    else
        spare = entry;
    return MPI_SUCCESS;
}

static inline bool advance_brief(struct entry *entry)
{
    const struct brief *brief = &entry->brief;
    entry->is_over = writers_reached(brief->board, brief_writers(brief),
                                     (struct milestone){.operation = brief->number});
    if (entry->is_over)
        brief_take(brief, false, &entry->mismatch);
    return entry->is_over;
}

static bool advance_meeting(struct entry *entry)
{
    bool moved = false;
    while (!entry->meeting.is_over && meeting_advance(&entry->meeting))
        moved = true;
    entry->is_over = entry->meeting.is_over;
    entry->mismatch = entry->meeting.mismatch;
    return moved;
}

static bool run_queue(struct task *task)
{
    struct board *board = CONTAINER_OF(task, struct board, task);
    struct entry *oldest = CONTAINER_OF(board->queue.next, struct entry, link);
    bool moved = oldest->is_brief ? advance_brief(oldest) : advance_meeting(oldest);
    if (oldest->is_over)
        list_remove(&oldest->link);
    if (!list_is_empty(&board->queue))
        task_schedule(task);
    /* This comes last, because the communicator and its board may go with the request. */
    if (oldest->is_over)
        request_complete(&oldest->request);
    return moved;
}

static inline struct entry *append(struct board *board, struct comm *comm, bool is_brief)
{
    static const struct request_class class = {.report = report, .destroy = destroy};
    struct entry *entry = spare ? spare : allocate(sizeof *entry);
    spare = NULL;
    request_init(&entry->request, &class, &comm->object);
    entry->is_brief = is_brief;
    list_append(&board->queue, &entry->link);
    board->task.run = run_queue;
    return entry;
}

struct brief *brief_enqueue(struct board *board, struct comm *comm, struct request **request)
{
    struct entry *entry = append(board, comm, true);
    task_schedule(&board->task);
    *request = &entry->request;
    return &entry->brief;
}

struct request *meeting_enqueue(struct board *board, const struct collective *collective,
                                bool splits)
{
    bool is_first = list_is_empty(&board->queue);
    struct entry *entry = append(board, collective->comm, false);
    entry->collective = *collective;
    meeting_init(&entry->meeting, board, &entry->collective, splits);
    if (is_first)
        run_queue(&board->task);
    return &entry->request;
}
