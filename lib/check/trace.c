#include "lib/check/trace.h"

#include "lib/check/own.h"
#include "lib/comm/topology.h"

#include <stdio.h>

/* Polls from one place that follow each other this closely become one entry. */
enum { POLL_GAP_NANOSECONDS = 20 * 1000 };

static struct trace_log *own_log;
static struct trace_call *calls;
static struct trace_message *messages;
static int64_t started_at;

static THREAD_LOCAL struct {
    uint32_t number; /* from 1 */
    struct trace_call *entry;
    int64_t entry_serial;
    int64_t entered_at; /* 0 outside MPI */
    int64_t waiting, idle_since;
} thread;

static uint32_t thread_index(void)
{
    static uint32_t thread_count;
    if (!thread.number)
        thread.number = ++thread_count;
    return thread.number - 1;
}

static void *allocate_shared(size_t bytes, shm_offset *offset)
{
    *offset = heap_allocate(&runtime.segment, bytes);
    return segment_at(&runtime.segment, *offset);
}

void trace_start(void)
{
    shm_offset offset;
    own_log =
        allocate_shared(sizeof *own_log + (size_t)runtime.size * sizeof *own_log->sent, &offset);
    own_log->capacity = trace_capacity(runtime.size);
    calls = allocate_shared((size_t)own_log->capacity * sizeof *calls, &own_log->calls);
    messages = allocate_shared((size_t)own_log->capacity * sizeof *messages, &own_log->messages);
    own_diagnosis()->trace = offset;
    started_at = clock_nanoseconds();
}

/* NULL if the log is full and another thread has since taken its last slot. */
static struct trace_call *own_entry(void)
{
    bool is_kept =
        thread.entry_serial < own_log->capacity || thread.entry_serial == own_log->call_count;
    return is_kept ? thread.entry : NULL;
}

static void open_entry(const struct visit *visit, int64_t now)
{
    own_log->sites = sites_first();
    thread.entered_at = now;
    thread.waiting = 0;
    struct trace_call *entry = own_entry();
    if (entry && entry->site == visit->site->self && now - entry->end < POLL_GAP_NANOSECONDS &&
        entry->repeats < UINT32_MAX && call_is(visit->call, POLLING_CALLS)) {
        entry->repeats++;
        entry->end = 0;
        return;
    }
    thread.entry = &calls[min64(own_log->call_count, own_log->capacity - 1)];
    *thread.entry = (struct trace_call){
        .start = now, .site = visit->site->self, .thread = thread_index(), .repeats = 1};
    thread.entry_serial = ++own_log->call_count;
}

void trace_enter(const struct visit *visit)
{
    open_entry(visit, clock_nanoseconds());
}

static void close_entry(struct trace_site *site)
{
    int64_t now = clock_nanoseconds();
    site->calls++;
    site->nanoseconds += now - thread.entered_at;
    site->waiting += thread.waiting;
    thread.entered_at = 0;
    struct trace_call *entry = own_entry();
    if (entry)
        entry->end = now;
}

void trace_begin_waiting(void)
{
    if (!own_log)
        return;
    thread.idle_since = clock_nanoseconds();
    if (own_entry())
        own_entry()->idle_since = thread.idle_since;
}

void trace_count_waiting(void)
{
    if (!own_log || !thread.entered_at)
        return;
    int64_t now = clock_nanoseconds();
    int64_t waited = now - max64(thread.idle_since, thread.entered_at);
    thread.idle_since = now;
    thread.waiting += waited;
    struct trace_call *entry = own_entry();
    if (entry) {
        entry->waiting += waited;
        entry->idle_since = now;
    }
}

static uint64_t identity_of(const struct comm *comm)
{
    return mix64(comm->context + peer_identity(comm->group->members[0])) | 1;
}

static void copy_name(struct trace_comm *record, const struct comm *comm)
{
    snprintf(record->name, sizeof record->name, "%.*s", TRACE_NAME_BYTES - 1, comm->name);
}

static void record_comm(const struct comm *comm, const struct comm *parent, shm_offset site)
{
    if (own_log->comm_count++ >= TRACE_COMMS)
        return;
    struct trace_comm *record = &own_log->comms[own_log->comm_count - 1];
    *record = (struct trace_comm){
        .identity = identity_of(comm),
        .parent = parent ? identity_of(parent) : 0,
        .context = comm->context,
        .site = site,
        .rank = comm->rank,
        .size = comm->size,
        .remote_size = comm_is_inter(comm) ? comm->peer_count : 0,
        .ndims = -1,
    };
    copy_name(record, comm);
    const struct topology *topology = comm->topology;
    if (topology && topology->kind == MPI_CART)
        record->ndims = topology->cart.ndims;
    for (int i = 0; topology && i < record->ndims && i < TRACE_DIMENSIONS; i++) {
        record->dims[i] = topology->cart.dims[i];
        record->periods[i] = topology->cart.periods[i];
    }
}

static struct trace_comm *find_record(const struct comm *comm)
{
    for (int64_t i = 0; own_log && i < min64(own_log->comm_count, TRACE_COMMS); i++)
        if (own_log->comms[i].identity == identity_of(comm))
            return &own_log->comms[i];
    return NULL;
}

void trace_comm_renamed(const struct comm *comm)
{
    struct trace_comm *record = find_record(comm);
    if (record)
        copy_name(record, comm);
}

static void record_new_comms(const struct visit *visit)
{
    const struct call *call = visit->call;
    if (call_is(call, "Init Init_thread"))
        record_comm(&comm_world, NULL, 0);
    const struct interface *interface = interface_of(call->procedure);
    for (int i = 0; i < interface->count; i++) {
        const struct parameter *parameter = &interface->parameters[i];
        if (!parameter->is_indirect || parameter->object_kind != OBJECT_COMM)
            continue;
        const struct comm *comm = comm_from_handle(*(MPI_Comm *)(intptr_t)call->arguments[i]);
        if (comm && !find_record(comm))
            record_comm(comm, call_object(call, OBJECT_COMM), visit->site->self);
    }
}

static void count_traffic(const struct peer *receiver, int64_t bytes)
{
    if (peer_is_foreign(receiver))
        return;
    own_log->sent[receiver->rank].messages++;
    own_log->sent[receiver->rank].bytes += bytes;
}

static bool has_polled_in_vain(const struct call *call)
{
    if (!call_is(call, POLLING_CALLS))
        return false;
    const int *found = call_pointer(call, call_has(call, "flag") ? "flag" : "outcount");
    return found && *found == 0;
}

void trace_leave(const struct visit *visit, bool succeeded)
{
    if (succeeded)
        record_new_comms(visit);
    own_log->sites = sites_first();
    if (visit->call->outer)
        return;
    if (!thread.entered_at)
        open_entry(visit, started_at);
    if (succeeded && !thread.waiting && has_polled_in_vain(visit->call)) {
        thread.idle_since = thread.entered_at;
        trace_count_waiting();
    }
    close_entry(visit->site);
}

void trace_sending(const struct peer *receiver, int64_t bytes, struct note *note)
{
    note->sent_at = clock_nanoseconds();
    note->thread = thread_index();
    count_traffic(receiver, bytes);
}

void trace_received(const struct transfer *receive, const struct note *note)
{
    if (!note->sent_at)
        return;
    if (own_log->message_count < own_log->capacity)
        messages[own_log->message_count] = (struct trace_message){
            .sent_at = note->sent_at,
            .received_at = clock_nanoseconds(),
            .bytes = receive->bytes,
            .sender_job = job_of(receive->peer->segment)->id,
            .sender = receive->peer->rank,
            .tag = receive->matched.tag,
            .sender_thread = note->thread,
            .thread = thread_index(),
        };
    own_log->message_count++;
}
