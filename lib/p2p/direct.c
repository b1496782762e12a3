#include "lib/p2p/direct.h"

#include "shm/job/slot.h"
#include "shm/os/process.h"

enum { MAPPED_CHUNKS = 16, SMALLEST_CHUNK = 16 * KIB, LARGEST_CHUNK = 512 * KIB };

enum {
    /* Each time that the kernel's copy loses, its next chance comes four times as late. */
    SHORTEST_PAUSE = 8,
    MOST_DEFEATS = 3,
    /* Its first messages find the caches arranged for the pipeline, unless they are too long. */
    TRIES = 3,
    LONGEST_CACHED_MESSAGE = 4 * MIB,
    /* The pipeline gets another chance too. */
    MOST_WINS = 256,
};

enum { PIECES_AVERAGED = 4, LEAST_READING_COST = 100, MOST_READING_COST = 100 * 1000 };

bool direct_admits_kernel(void)
{
    return transport.kernel_copy != KERNEL_COPY_NEVER && !memory_is_watched();
}

struct remote_buffer direct_expose(const struct peer *reader, struct buffer buffer)
{
    if (!buffer_is_dense(buffer))
        return (struct remote_buffer){0};
    const char *start = buffer_start(buffer);
    bool is_open = reader == peer_self() || direct_admits_kernel();
    return (struct remote_buffer){
        .offset = segment_offset_of(&runtime.segment, start, (size_t)buffer_bytes(buffer)),
        .address = is_open ? (uintptr_t)start : 0,
    };
}

char *direct_map(const struct transfer *transfer)
{
    struct remote_buffer remote = transfer->share.remote;
    if (transfer->peer == peer_self())
        return (char *)(uintptr_t)remote.address;
    /* This can fail under `ulimit -v`. */
    return remote.offset ? segment_try_at(transfer->peer->segment, remote.offset) : NULL;
}

bool direct_can_reach(const struct transfer *transfer)
{
    return direct_map(transfer) || (transfer->share.remote.address && transfer->peer->pid >= 0 &&
                                    transport.kernel_copy != KERNEL_COPY_NEVER);
}

int64_t direct_chunk_bytes(const struct transfer *transfer)
{
    int64_t parts = direct_map(transfer) ? MAPPED_CHUNKS : 2;
    return min64(max64((transfer->bytes + 1) / parts, SMALLEST_CHUNK), LARGEST_CHUNK);
}

bool direct_copy_private(struct peer *peer, bool writes, void *here, uintptr_t there, size_t bytes)
{
    if (peer->pid == 0)
        peer->pid = slot_holder(peer->segment, peer->rank);
    if (peer->pid <= 0 || !(writes ? process_write(peer->pid, there, here, bytes)
                                   : process_read(peer->pid, here, there, bytes)))
        peer->pid = -1;
    return peer->pid > 0;
}

bool direct_ask_kernel(struct transfer *transfer, bool writes, void *here, struct portion portion)
{
    uintptr_t there = (uintptr_t)transfer->share.remote.address + (uintptr_t)portion.start;
    int64_t began = clock_nanoseconds();
    bool is_done = direct_copy_private(transfer->peer, writes, here, there, (size_t)portion.bytes);
    transfer->share.nanoseconds += clock_nanoseconds() - began;
    return is_done;
}

static struct contest *contest_for(const struct transfer *transfer)
{
    return &transfer->peer->pipeline->contests[floor_log2((uint64_t)transfer->bytes | 1)];
}

void direct_note_reading(const struct transfer *receive, int64_t bytes, int64_t nanoseconds)
{
    int32_t *average = &contest_for(receive)->reading_cost;
    /* The limit keeps one interrupt from counting for much. */
    int64_t cost = min64(nanoseconds * KIB / bytes, 2 * (int64_t)*average + LEAST_READING_COST);
    *average = (int32_t)min64((*average * (PIECES_AVERAGED - 1) + cost) / PIECES_AVERAGED,
                              MOST_READING_COST);
}

int32_t direct_reading_cost(const struct transfer *receive)
{
    return contest_for(receive)->reading_cost;
}

bool direct_pays(const struct transfer *send)
{
    const struct contest *contest = contest_for(send);
    return transport.kernel_copy == KERNEL_COPY_ALWAYS ||
           contest->pipelined >= SHORTEST_PAUSE << 2 * contest->defeats;
}

/* Both cores work in either protocol, so the one that takes less of their time is the faster. The
 * kernel's copy must win clearly, because it leaves lines shared that the program will write. The
 * longer the message, the fewer of those stay in a cache. */
void direct_note_cost(const struct transfer *send)
{
    struct contest *contest = contest_for(send);
    int64_t cost = send->share.nanoseconds * KIB / (send->bytes / KIB + 1);
    int64_t margin = cost / (4 + send->bytes / (128 * KIB));
    if (!send->share.is_direct) {
        int64_t most = contest->pipeline_cost + contest->pipeline_cost / 8;
        contest->pipeline_cost = contest->pipelined++ ? min64(cost, most) : cost;
    } else if (cost + margin < contest->pipeline_cost) {
        contest->losses = 0;
        if (++contest->wins == MOST_WINS)
            *contest = (struct contest){.reading_cost = contest->reading_cost};
    } else if (++contest->losses == TRIES || send->bytes > LONGEST_CACHED_MESSAGE) {
        int defeats = contest->wins > TRIES ? 0 : (int)min64(contest->defeats + 1, MOST_DEFEATS);
        *contest = (struct contest){.reading_cost = contest->reading_cost, .defeats = defeats};
    }
}
