#include "lib/rma/mailbox.h"

#include "lib/p2p/direct.h"
#include "lib/p2p/inbox.h"
#include "lib/rma/queue_pair.h"
#include "shm/os/thread.h"

/* So that one busy origin cannot keep a poll from ending. */
enum { MAX_COMMANDS_PER_POLL = 64 };

static shm_offset mailbox_offset;
static struct mailbox *mailbox;
static int64_t holders;
static pthread_t progress_thread;
static _Atomic bool has_thread;

/* Whichever thread holds this lock owns the queue pairs. */
static struct spinlock serving;
static struct queue_pair *pairs;

/* ThreadSanitizer defines these. What orders the progress thread's accesses against the program's
 * is the origin's synchronisation, in another process, where the sanitizer cannot see it. */
void AnnotateIgnoreWritesBegin(const char *file, int line) __attribute__((weak));
void AnnotateIgnoreWritesEnd(const char *file, int line) __attribute__((weak));

static void adopt_new_pairs(void)
{
    /* Pairs with the push in open_queue_pair(). */
    for (shm_offset offset = atomic_exchange(&mailbox->new_pairs, 0); offset;) {
        struct queue_pair *pair = segment_at(&runtime.segment, offset);
        pair->origin_bell = &peer_on_lane(pair->lane)->process->bell;
        pair->commands = ring_start_reading(queue_pair_ring(pair, COMMAND_RING));
        pair->replies =
            (struct ring_writer){queue_pair_ring(pair, REPLY_RING), .mask = pair->commands.mask};
        pair->next = pairs;
        pairs = pair;
        offset = pair->next_new;
    }
}

/* Returns false, and does nothing, while there is no room for the reply. */
static bool carry_out(struct queue_pair *pair, const struct command *command)
{
    size_t reply_bytes = sizeof(struct reply) + (size_t)command->bytes;
    INVARIANT(reply_bytes <= ring_longest_record(pair->cell_count));
    if (command->action.fetches && !ring_has_room(&pair->replies, reply_bytes))
        return false;
    struct reply *reply = ring_reserve(&pair->replies);
    struct access access = {
        .action = command->action,
        .target.base = command->base,
        .operand.base = (uintptr_t)command->data,
        .result.base = (uintptr_t)reply->data,
        .bytes = command->bytes,
    };
    const struct scattering *scattering = (const void *)command->data;
    if (command->record.kind == COMMAND_SCATTERED) {
        access.target.layout = segment_at(&runtime.segment, scattering->layout);
        access.target.position = scattering->position;
        access.operand.base += sizeof *scattering;
    }
    if (command->action.verb == VERB_GET)
        cursor_hand_over(&access.target, &pair->handover, reply->data, access.bytes);
    else
        access_perform_piece(&access, (struct access_piece){command->bytes, command->stripes},
                             segment_at(&runtime.segment, command->control));
    if (command->action.fetches) {
        reply->destination = command->destination;
        ring_commit(&pair->replies, 0, reply_bytes);
    }
    if (access.target.layout && scattering->is_last)
        heap_free(&runtime.segment, scattering->layout, (size_t)access.target.layout->bytes);
    return true;
}

/* Stops at COMMAND_CLOSE. Returns whether it did anything. */
static bool serve_pair(struct queue_pair *pair)
{
    int count = 0;
    for (; count < MAX_COMMANDS_PER_POLL; count++) {
        const struct command *command = (const struct command *)ring_peek(&pair->commands);
        if (!command || command->record.kind == COMMAND_CLOSE || !carry_out(pair, command))
            break;
        ring_consume(&pair->commands, &command->record);
    }
    if (count > 0)
        doorbell_ring(pair->origin_bell);
    return count > 0;
}

static bool serve_and_unlock(bool is_away)
{
    if (unlikely(atomic_load_explicit(&mailbox->new_pairs, memory_order_relaxed)))
        adopt_new_pairs();
    bool served = false;
    for (struct queue_pair **link = &pairs, *pair; (pair = *link);) {
        const struct ring_record *record = ring_peek(&pair->commands);
        if (record && record->kind == COMMAND_CLOSE) {
            *link = pair->next;
            heap_free(&runtime.segment, segment_offset_of(&runtime.segment, pair, 1),
                      queue_pair_bytes(pair->cell_count));
            continue;
        }
        served |= record && serve_pair(pair);
        link = &pair->next;
    }
    if ((served || !is_away) &&
        atomic_load_explicit(&mailbox->owner_is_away, memory_order_relaxed) != is_away)
        atomic_store_explicit(&mailbox->owner_is_away, is_away, memory_order_relaxed);
    spinlock_release(&serving);
    return served;
}

static bool serve_in_poll(struct task *task)
{
    task_schedule(task);
    return spinlock_try(&serving) && serve_and_unlock(false);
}

static struct task polling = {.run = serve_in_poll};

static bool is_called(void *unused)
{
    (void)unused;
    /* Pairs with the store in mailbox_call_thread(), and makes the caller's commands visible. */
    return atomic_load(&mailbox->needs_thread) && atomic_exchange(&mailbox->needs_thread, false);
}

static void *run_progress_thread(void *unused)
{
    if (AnnotateIgnoreWritesBegin)
        AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
    while (has_thread) {
        wait_until(is_called, NULL, &mailbox->thread_bell);
        do
            spinlock_acquire(&serving);
        while (serve_and_unlock(true));
    }
    if (AnnotateIgnoreWritesEnd)
        AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
    return unused;
}

int mailbox_acquire(shm_offset *offset)
{
    if (!mailbox) {
        mailbox_offset = heap_allocate(&runtime.segment, sizeof *mailbox);
        mailbox = segment_at(&runtime.segment, mailbox_offset);
        mailbox->admits_kernel = direct_admits_kernel();
    }
    if (!atomic_exchange(&has_thread, true)) {
        int cause = thread_try_start(&progress_thread, "rma", run_progress_thread, NULL);
        has_thread = cause == 0;
        if (cause)
            return fail(MPI_ERR_OTHER,
                        "cannot start the thread that serves a window on private memory: %s\n"
                        "  Raise `ulimit -u` and `ulimit -v`, or use MPI_Win_allocate.",
                        strerror(cause));
    }
    task_schedule(&polling);
    holders++;
    *offset = mailbox_offset;
    return MPI_SUCCESS;
}

void mailbox_release(void)
{
    /* Frees the queue pairs that were closed with the window. */
    spinlock_acquire(&serving);
    serve_and_unlock(false);
    if (--holders == 0)
        task_cancel(&polling);
}

void mailbox_stop_serving(void)
{
    task_cancel(&polling);
    if (!atomic_exchange(&has_thread, false))
        return;
    mailbox_call_thread(mailbox);
    pthread_join(progress_thread, NULL);
}
