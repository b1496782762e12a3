#include "lib/p2p/send_buffer.h"

#include "lib/comm/comm.h"
#include "lib/datatype/datatype.h"
#include "lib/object/checks.h"
#include "lib/p2p/blocking.h"
#include "lib/p2p/progress.h"
#include "lib/p2p/send.h"
#include "lib/p2p/transfer_request.h"

#include <inttypes.h>
#include <stdlib.h>

struct send_buffer {
    void *address;
    int64_t capacity, used;
    struct list entries; /* messages and flushes, oldest first */
};

struct entry {
    struct list link;
    struct request *flush; /* NULL in a message */
};

struct flush {
    struct request request;
    struct entry entry;
};

struct buffered_message {
    struct transfer send;
    struct entry entry;
    struct send_buffer *space;
    struct comm *comm;
    char data[];
};

int send_buffer_attach(struct send_buffer **slot, void *address, int64_t bytes)
{
    if (*slot)
        return fail(MPI_ERR_BUFFER, "a buffer is already attached\n  Detach it first.");
    if (!address && bytes > 0)
        return fail(MPI_ERR_BUFFER, "buffer is a null pointer");
    *slot = allocate(sizeof **slot);
    **slot = (struct send_buffer){.address = address,
                                  .capacity = address == MPI_BUFFER_AUTOMATIC ? INT64_MAX : bytes};
    list_init(&(*slot)->entries);
    return MPI_SUCCESS;
}

static bool is_empty(void *entries)
{
    return list_is_empty(entries);
}

int send_buffer_detach(struct send_buffer **slot, void **address, int64_t *bytes)
{
    struct send_buffer *space = *slot;
    *slot = NULL;
    if (address)
        *address = space ? space->address : NULL;
    if (bytes)
        *bytes = space && space->address != MPI_BUFFER_AUTOMATIC ? space->capacity : 0;
    if (space)
        progress_until(is_empty, &space->entries, (struct wait_options){0});
    free(space);
    return MPI_SUCCESS;
}

int send_buffer_flush(struct send_buffer *space, struct object *subject, struct request **request)
{
    static const struct request_class class = {.cancel = request_ignore_cancel,
                                               .destroy = request_free_memory};
    struct flush *flush = allocate(sizeof *flush);
    *request = flush->entry.flush = &flush->request;
    request_init(*request, &class, subject);
    flush->request.complete = !space || list_is_empty(&space->entries);
    if (!flush->request.complete)
        list_append(&space->entries, &flush->entry.link);
    return MPI_SUCCESS;
}

static void complete_leading_flushes(struct send_buffer *space)
{
    struct list due = LIST_INITIALIZER(due);
    while (!list_is_empty(&space->entries) &&
           CONTAINER_OF(space->entries.next, struct entry, link)->flush) {
        struct list *link = space->entries.next;
        list_remove(link);
        list_append(&due, link);
    }
    /* Completing one may free the communicator, and the buffer with it. */
    while (!list_is_empty(&due)) {
        struct entry *entry = CONTAINER_OF(due.next, struct entry, link);
        list_remove(&entry->link);
        request_complete(entry->flush);
    }
}

static void message_left(struct request *request)
{
    struct buffered_message *message = (struct buffered_message *)request;
    message->space->used -= buffer_bytes(message->send.buffer);
    list_remove(&message->entry.link);
    complete_leading_flushes(message->space);
    object_release(&message->comm->object);
    free(message);
}

static int check_room(struct send_buffer *space, int64_t bytes)
{
    if (!space)
        return fail(MPI_ERR_BUFFER, "no buffer is attached\n  Call MPI_Buffer_attach first.");
    /* A program that only buffers may never make a call that waits. */
    if (!list_is_empty(&space->entries))
        progress_poll();
    while (bytes > space->capacity - space->used && progress_poll())
        continue;
    if (bytes <= space->capacity - space->used)
        return MPI_SUCCESS;
    return fail(MPI_ERR_BUFFER,
                "the attached buffer is too small\n"
                "  The message has %" PRId64 " bytes, and %" PRId64 " of %" PRId64 " are free.\n"
                "  Attach a larger buffer, or MPI_BUFFER_AUTOMATIC.",
                bytes, space->capacity - space->used, space->capacity);
}

/* Open MPI sends so much at once, and never looks at the attached buffer for it. */
enum { LONGEST_UNBUFFERED = 4 * KIB };

int send_buffer_send(struct send_buffer *space, struct comm *comm, int dest, int tag,
                     struct buffer buffer)
{
    int64_t bytes = buffer_bytes(buffer);
    bool needs_no_room = bytes <= LONGEST_UNBUFFERED && tolerates_openmpi_habits();
    struct envelope envelope = envelope_on(comm, CHANNEL_P2P, comm->rank, tag);
    if (needs_no_room && (!space || bytes > space->capacity - space->used)) {
        send_blocking(comm->peers[dest], envelope, buffer, false);
        return MPI_SUCCESS;
    }
    int error = check_room(space, bytes);
    if (error || send_try_short(comm->peers[dest], envelope, buffer))
        return error;
    struct buffered_message *message = malloc(sizeof *message + (size_t)bytes);
    if (!message)
        return fail(MPI_ERR_NO_MEM, "no memory to buffer a message of %" PRId64 " bytes", bytes);
    buffer_pack(message->data, buffer);

    message->space = space;
    message->comm = comm;
    object_retain(&comm->object);
    message->entry.flush = NULL;
    list_append(&space->entries, &message->entry.link);
    space->used += bytes;

    request_init_internal(&message->send.request, message_left, NULL);
    send_prepare_on(&message->send, comm, dest, tag, buffer_of_bytes(message->data, bytes), false);
    send_start(&message->send);
    return MPI_SUCCESS;
}
