#include "lib/trace/trace.h"

#include "lib/comm/topology.h"
#include "lib/inspect/proxy.h"
#include "lib/inspect/sides.h"
#include "lib/trace/volume.h"
#include "shm/job/trace_log.h"

#include <stdio.h>

/* Polls from one place that follow each other this closely become one entry. */
enum { POLL_GAP_NANOSECONDS = 20 * 1000 };

static struct trace_log *own_log;
static struct trace_call *calls;
static struct trace_message *messages;
static int64_t started_at;

static THREAD_LOCAL struct {
    uint32_t number; /* from 1 */
    struct site *site;
    struct trace_call *entry;
    int64_t entry_serial;
    int64_t entered_at; /* 0 outside MPI */
    int64_t waiting, idle_since;
} thread;

static int64_t trace_clock(void)
{
    return IS_OBSERVED(clock_reading)
               ? job_diagnosis()->trace_origin + observers->clock_reading(false)
               : clock_nanoseconds();
}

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

/* NULL if the log is full and another thread has since taken its last slot. */
static struct trace_call *own_entry(void)
{
    bool is_kept =
        thread.entry_serial < own_log->capacity || thread.entry_serial == own_log->call_count;
    return is_kept ? thread.entry : NULL;
}

static uint64_t identity_of(const struct comm *comm)
{
    return mix64(comm->context + peer_identity(comm->group->members[0])) | 1;
}

static uint64_t collective_of(const struct call *call)
{
    bool is_one =
        collective_form_of(call) && !call_has(call, "request") && !calls_are(CALLS_NOT_READY);
    return is_one && call_comm(call) ? identity_of(call_comm(call)) : 0;
}

static void open_entry(const struct call *call, int64_t now)
{
    thread.site = site_of(call);
    thread.entered_at = now;
    thread.waiting = 0;
    struct trace_call *entry = own_entry();
    if (entry && entry->site == thread.site->self && now - entry->end < POLL_GAP_NANOSECONDS &&
        entry->repeats < UINT32_MAX && call_is(call, POLLING_CALLS)) {
        entry->repeats++;
        entry->end = 0;
        return;
    }
    thread.entry = &calls[min64(own_log->call_count, own_log->capacity - 1)];
    *thread.entry = (struct trace_call){.start = now,
                                        .site = thread.site->self,
                                        .thread = thread_index(),
                                        .repeats = 1,
                                        .collective = collective_of(call)};
    thread.entry_serial = ++own_log->call_count;
}

static void enter(struct call *call, int *outcome)
{
    (void)outcome;
    if (!call->outer)
        open_entry(call, trace_clock());
}

static void close_entry(struct site *site)
{
    int64_t now = trace_clock();
    site->calls++;
    site->nanoseconds += now - thread.entered_at;
    site->waiting += thread.waiting;
    thread.entered_at = 0;
    struct trace_call *entry = own_entry();
    if (entry)
        entry->end = now;
}

static bool begin_waiting(bool is_first, bool is_internal)
{
    (void)is_internal;
    if (!is_first)
        return false;
    thread.idle_since = trace_clock();
    if (own_entry())
        own_entry()->idle_since = thread.idle_since;
    return false;
}

static void count_waiting(void)
{
    if (!thread.entered_at)
        return;
    int64_t now = trace_clock();
    int64_t waited = now - max64(thread.idle_since, thread.entered_at);
    thread.idle_since = now;
    thread.waiting += waited;
    struct trace_call *entry = own_entry();
    if (entry) {
        entry->waiting += waited;
        entry->idle_since = now;
    }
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
    for (int64_t i = 0; i < min64(own_log->comm_count, TRACE_COMMS); i++)
        if (own_log->comms[i].identity == identity_of(comm))
            return &own_log->comms[i];
    return NULL;
}

static void rename_comm(const struct comm *comm)
{
    struct trace_comm *record = find_record(comm);
    if (record)
        copy_name(record, comm);
}

static void record_new_comms(const struct call *call)
{
    if (call_is(call, "Init Init_thread"))
        record_comm(&comm_world, NULL, 0);
    for (int i = 0; i < call->procedure->parameter_count; i++) {
        const struct parameter *parameter = &call->procedure->parameters[i];
        if (!parameter->is_indirect || parameter->object_kind != OBJECT_COMM)
            continue;
        const struct comm *comm = comm_from_handle(*(MPI_Comm *)(intptr_t)call->arguments[i]);
        if (comm && !find_record(comm))
            record_comm(comm, call_object(call, OBJECT_COMM), site_of(call)->self);
    }
}

static void leave(struct call *call, int *outcome)
{
    bool succeeded = *outcome == MPI_SUCCESS;
    /* The call that started MPI was not seen to begin. */
    if (!thread.entered_at)
        sites_note_script();
    if (succeeded)
        record_new_comms(call);
    if (call->outer)
        return;
    if (!thread.entered_at)
        open_entry(call, started_at);
    if (succeeded && !thread.waiting && call_has_polled_in_vain(call)) {
        thread.idle_since = thread.entered_at;
        count_waiting();
    }
    if (succeeded)
        thread.site->bytes += volume_count(call, own_log->sent);
    close_entry(thread.site);
}

static void record_sending(struct proxy *send)
{
    const struct peer *receiver = send->transfer.peer;
    send->note.sent_at = trace_clock();
    send->note.thread = thread_index();
    if (peer_is_foreign(receiver))
        return;
    own_log->sent[receiver->rank].messages[TRAFFIC_P2P]++;
    own_log->sent[receiver->rank].bytes[TRAFFIC_P2P] += buffer_bytes(send->transfer.buffer);
}

static void record_received(const struct proxy *proxy)
{
    const struct transfer *receive = &proxy->transfer;
    const struct note *note = &proxy->note;
    if (proxy->site && !proxy->transfer.request.cancelled)
        proxy->site->bytes += proxy->is_send ? buffer_bytes(receive->buffer) : receive->bytes;
    if (!proxy->has_note || !note->sent_at)
        return;
    if (own_log->message_count < own_log->capacity)
        messages[own_log->message_count] = (struct trace_message){
            .sent_at = note->sent_at,
            .received_at = trace_clock(),
            .bytes = receive->bytes,
            .sender_job = job_of(receive->peer->segment)->id,
            .sender = receive->peer->rank,
            .tag = receive->matched.tag,
            .sender_thread = note->thread,
            .thread = thread_index(),
        };
    own_log->message_count++;
}

static void create_log(void)
{
    shm_offset offset;
    own_log =
        allocate_shared(sizeof *own_log + (size_t)runtime.size * sizeof *own_log->sent, &offset);
    own_log->capacity = trace_capacity(runtime.size);
    calls = allocate_shared((size_t)own_log->capacity * sizeof *calls, &own_log->calls);
    messages = allocate_shared((size_t)own_log->capacity * sizeof *messages, &own_log->messages);
    own_diagnosis()->trace = offset;
    started_at = trace_clock();
}

void trace_start(void)
{
    if (!job_diagnosis()->wants_trace)
        return;
    create_log();
    proxies_start();
    sites_follow_scripts();
    OBSERVE(call_starting, enter);
    OBSERVE(call_ending, leave);
    OBSERVE(wait_stalled, begin_waiting);
    OBSERVE(wait_paused, count_waiting);
    OBSERVE(proxy_sending, record_sending);
    OBSERVE(proxy_completed, record_received);
    OBSERVE(comm_renamed, rename_comm);
}
