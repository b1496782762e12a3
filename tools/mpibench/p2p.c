/* Latency, bandwidth and message rate. */
#include "p2p.h"

#include "pattern.h"

enum { WIDEST_WINDOW = 256, WINDOW_BYTES = 16 * MIB, TAG_DATA = 0, TAG_DONE = 1 };

/* Each side passes on what it received, so the bytes really go from core to core. */
void ping_pong(struct bench *bench, int64_t steps, int count, MPI_Datatype type)
{
    int partner = partner_of(bench);
    bool leads = leads_pair(bench);
    for (int64_t step = 0; step < steps && partner != MPI_PROC_NULL; step++) {
        use_buffers_of(bench, step);
        if (leads)
            MPI_Send(step == 0 || bench->is_cold ? bench->send : bench->receive, count, type,
                     partner, TAG_DATA, bench->comm);
        MPI_Recv(bench->receive, count, type, partner, TAG_DATA, bench->comm, MPI_STATUS_IGNORE);
        if (!leads)
            MPI_Send(bench->receive, count, type, partner, TAG_DATA, bench->comm);
    }
}

static void fill_one_block(struct bench *bench)
{
    pattern_fill(pattern_of(bench, bench->rank, 0), bench->send, bench->send_bytes);
}

static void plan_latency(struct bench *bench)
{
    bench->operations = 2;
    bench->send_bytes = bench->receive_bytes = (size_t)bench->bytes;
}

static void run_latency(struct bench *bench, int64_t steps)
{
    ping_pong(bench, steps, bench->bytes, MPI_BYTE);
}

static bool has_leaders_data(struct bench *bench, int64_t steps)
{
    (void)steps;
    return partner_of(bench) == MPI_PROC_NULL ||
           pattern_is_in(pattern_of(bench, bench->rank & ~1, 0), bench->receive,
                         bench->receive_bytes);
}

static const struct family latency = {
    .plan = plan_latency,
    .fill = fill_one_block,
    .run = run_latency,
    .has_right_data = has_leaders_data,
};

/* A step of a stream is a window of messages in flight at once, each with its own buffer. */
struct stream {
    int widest_window;
    bool goes_both_ways;
};

static int window_of(const struct bench *bench)
{
    const struct stream *stream = bench->benchmark->detail;
    int window = stream->widest_window;
    while (window > 2 && (int64_t)window * bench->bytes > WINDOW_BYTES)
        window /= 2;
    return window;
}

static bool goes_both_ways(const struct bench *bench)
{
    const struct stream *stream = bench->benchmark->detail;
    return stream->goes_both_ways && partner_of(bench) != MPI_PROC_NULL;
}

static void plan_stream(struct bench *bench)
{
    const struct stream *stream = bench->benchmark->detail;
    bench->operations = window_of(bench) * (stream->goes_both_ways ? 2 : 1);
    bench->send_bytes = bench->receive_bytes = (size_t)window_of(bench) * (size_t)bench->bytes;
}

static void run_stream(struct bench *bench, int64_t steps)
{
    static MPI_Request requests[2 * WIDEST_WINDOW];
    static MPI_Status statuses[2 * WIDEST_WINDOW];
    int partner = partner_of(bench), window = window_of(bench), bytes = bench->bytes;
    bool sends = leads_pair(bench) || goes_both_ways(bench);
    bool receives = follows_in_pair(bench) || goes_both_ways(bench);
    for (int64_t step = 0; step < steps; step++) {
        int count = 0;
        use_buffers_of(bench, step);
        for (int i = 0; receives && i < window; i++)
            MPI_Irecv(bench->receive + (size_t)i * bytes, bytes, MPI_BYTE, partner, TAG_DATA,
                      bench->comm, &requests[count++]);
        for (int i = 0; sends && i < window; i++)
            MPI_Isend(bench->send + (size_t)i * bytes, bytes, MPI_BYTE, partner, TAG_DATA,
                      bench->comm, &requests[count++]);
        MPI_Waitall(count, requests, statuses);
        if (receives && !sends)
            MPI_Send(NULL, 0, MPI_BYTE, partner, TAG_DONE, bench->comm);
        if (sends && !receives)
            MPI_Recv(NULL, 0, MPI_BYTE, partner, TAG_DONE, bench->comm, MPI_STATUS_IGNORE);
    }
}

static bool has_partners_data(struct bench *bench, int64_t steps)
{
    (void)steps;
    return !(follows_in_pair(bench) || goes_both_ways(bench)) ||
           pattern_is_in(pattern_of(bench, partner_of(bench), 0), bench->receive,
                         bench->receive_bytes);
}

static const struct family streaming = {
    .plan = plan_stream,
    .fill = fill_one_block,
    .run = run_stream,
    .has_right_data = has_partners_data,
};

const struct benchmark p2p_benchmarks[] = {
    {"latency", "Half the round trip of a ping-pong", &latency, .unit = 1},
    {"bandwidth", "Up to 64 messages in flight one way", &streaming, 1, BANDWIDTH,
     .detail = &(const struct stream){64, false}},
    {"bibandwidth", "Up to 64 messages in flight each way", &streaming, 1, BANDWIDTH,
     .detail = &(const struct stream){64, true}},
    {"message_rate", "Up to 256 messages in flight one way", &streaming, 1, RATE,
     .detail = &(const struct stream){WIDEST_WINDOW, false}},
    {0},
};
