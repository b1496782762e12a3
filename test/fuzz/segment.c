/* Whatever a rank writes into the segment, mpiexec and mpips read it without harm, and print only
 * plain text.
 *
 * An input is a list of writes into the records of a small deadlocked job. Each has a byte that
 * picks the record, two bytes of offset, a byte of length, a byte of repeats, and the data. */
#include "shm/job/connections.h"
#include "test/fuzz/fuzz.h"
#include "tools/diagnose/deadlock.h"
#include "tools/diagnose/formats.h"
#include "tools/diagnose/picture.h"
#include "tools/mpips/table.h"

#include <assert.h>
#include <ctype.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

enum { RANKS = 2, ENTRIES = 2, MOST_RECORDS = 32, WRITE_HEADER_BYTES = 5 };

static struct listing listing;
static struct world world;
static int64_t started_at;
static struct {
    char *start;
    size_t bytes;
} records[MOST_RECORDS];
static size_t record_count;

static void *expose(void *start, size_t bytes)
{
    assert(record_count < MOST_RECORDS);
    records[record_count].start = start;
    records[record_count++].bytes = bytes;
    return start;
}

/* Makes room for `capacity` items, of which the input can reach the first few. */
static void *add_record(shm_offset *offset, size_t item_bytes, int64_t capacity)
{
    *offset = heap_allocate(world.segment, (size_t)capacity * item_bytes);
    return expose(segment_at(world.segment, *offset),
                  (size_t)min64(capacity, ENTRIES) * item_bytes);
}

static void add_site(shm_offset *sites)
{
    shm_offset next = *sites;
    struct site *site = add_record(sites, sizeof *site, 1);
    *site = (struct site){*sites, next, 1, 2, 1, 8, 0, "MPI_Recv", "program+0x1\n+0x2\n"};
}

static shm_offset make_log(int rank, shm_offset *sites)
{
    shm_offset offset;
    struct trace_log *log = add_record(&offset, sizeof *log + RANKS * sizeof *log->sent, 1);
    expose(log, offsetof(struct trace_log, comms[1]));
    log->capacity = trace_capacity(RANKS);
    log->call_count = log->message_count = log->comm_count = ENTRIES;
    struct trace_call *calls = add_record(&log->calls, sizeof *calls, log->capacity);
    struct trace_message *messages = add_record(&log->messages, sizeof *messages, log->capacity);
    for (int i = 0; i < ENTRIES; i++) {
        add_site(sites);
        calls[i] = (struct trace_call){started_at, i ? 0 : started_at, 0, *sites, 1, 0, 1, 0};
        messages[i] =
            (struct trace_message){started_at, started_at, 8, world.id, 1 - rank, 0, 0, 0};
        log->comms[i] = (struct trace_comm){1, 0, 0, *sites, rank, RANKS, 0, 1, {2}, {1}, "x"};
    }
    log->sent[1 - rank] = (struct trace_traffic){{ENTRIES}, {16}};
    return offset;
}

static void make_rank(int rank)
{
    struct process *process = &world.processes[rank];
    struct rank_diagnosis *own = &world.diagnosis->ranks[rank];
    expose(process, sizeof *process);
    expose(own, offsetof(struct rank_diagnosis, roster.entries[1]));
    expose(&own->activity, offsetof(struct activity, calls[1]));
    expose(own->activity.items, sizeof *own->activity.items);
    expose(own, sizeof *own);
    process->state = PROCESS_RUNNING;
    process->bell.word = DOORBELL_ARMED;
    own->sleep = (uint64_t)DOORBELL_ARMED << 32 | 1;
    own->answered = 1;
    own->has_stack = true;
    shm_offset sites = 0;
    own->trace = make_log(rank, &sites);
    own->sites = sites;
    own->roster = (struct roster){1, 0, {{1, rank, RANKS, "grid", "MPI_Comm_dup"}}};
    own->activity.call_count = 1;
    own->activity.item_count = 1;
    own->activity.calls[0] = (struct activity_call){"MPI_Wait", .site = own->sites};
    own->activity.items[0] =
        (struct activity_item){.awaited = true, .peer = 1 - rank, .comm = "data"};
    rank_set_add(&own->activity.calls[0].awaited, 1 - rank);
}

static void make_job(void)
{
    struct job *job = job_create(&listing.segment, RANKS);
    assert(job);
    started_at = job->started_at;
    world = world_of(&listing.segment, 0);
    record_count = 0;
    expose(&job->format, offsetof(struct job, ranks_started_on) - offsetof(struct job, format));
    expose(&job->diagnosis, sizeof job->diagnosis);
    expose(job, sizeof *job);
    expose(world.diagnosis, offsetof(struct job_diagnosis, repeats));
    for (int rank = 0; rank < RANKS; rank++)
        make_rank(rank);
}

static void overwrite(const uint8_t *data, const uint8_t *end)
{
    while (end - data > WRITE_HEADER_BYTES) {
        char *start = records[data[0] % record_count].start;
        size_t bytes = records[data[0] % record_count].bytes;
        size_t offset = (data[1] | (size_t)data[2] << 8) % bytes;
        size_t length = (size_t)min64(data[3] + 1, end - data - WRITE_HEADER_BYTES);
        size_t total = length * (1 + (size_t)data[4] * data[4]);
        data += WRITE_HEADER_BYTES;
        for (size_t i = 0; i < total && offset + i < bytes; i++)
            start[offset + i] = (char)data[i % length];
        data += length;
    }
}

static void read_as_launcher(FILE *out)
{
    uint64_t job_ids[CONNECTIONS_PER_PROCESS];
    diagnosis_stillness(world_view(&world));
    diagnosis_end_round(world_view(&world));
    for (int rank = 0; rank < RANKS; rank++)
        connections_read(world.segment, rank, job_ids);
    deadlock_note_sleeps(&world);
    deadlock_note_sleeps(&world);
    deadlock_holds_all(&world, 1);
    deadlock_holds_some(&world, 1, &(struct rank_set){0});
    deadlock_seems_likely(&world, 1, 1);
    worlds_ask(&world, 1, 0);
    worlds_gather_stacks(&world, 1);
    picture_print(out, &world);
    advice_print(out, &world, NULL);
    world_forget_activities(&world);
}

static void read_as_mpips(FILE *out)
{
    atomic_fetch_sub(&world.diagnosis->question, 1);
    listing_read(&listing);
    table_print_job(out, &listing);
    table_print_ranks(out, &listing, false);
}

static void free_recording(struct recording *recording)
{
    for (struct track *track = recording->tracks; track < recording->tracks + RANKS; track++) {
        free(track->calls);
        free(track->messages);
        free(track->comms);
        free(track->sent);
    }
    free(recording->tracks);
    free(recording->sites);
    tdestroy(recording->site_tree, free);
}

static void write_files(FILE *out, bool is_intact)
{
    struct recording recording = {.started_at = started_at};
    recording_add_world(&recording, &world);
    recording_finish(&recording);
    assert(!is_intact ||
           (recording.kept_calls == (int64_t)RANKS * ENTRIES && !recording_losses(&recording)));
    trace_file_write(out, &recording);
    report_file_write(out, &recording);
    summary_print(out, &recording);
    free_recording(&recording);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    make_job();
    overwrite(data, data + bytes);

    char *text;
    size_t length;
    FILE *out = string_open(&text, &length);
    read_as_launcher(out);
    read_as_mpips(out);
    fflush(out);
    for (size_t i = 0; i < length; i++)
        assert(text[i] == '\n' || !iscntrl((unsigned char)text[i]));
    write_files(out, bytes == 0);
    string_close(out, &text);
    free(text);
    segment_close(&listing.segment);
    return 0;
}
