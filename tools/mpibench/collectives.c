/* Times any collective. A size is that of one block, or of the vector of a reduction. */
#include "collectives.h"

#include "pattern.h"

#include <ctype.h>
#include <stdlib.h>

enum { MOST_COLLECTIVES = 32 };

static struct call call;
static MPI_Request *requests; /* a persistent call needs one for each root */

static const struct collective *collective_of(const struct bench *bench)
{
    return bench->benchmark->detail;
}

static bool is_sum(const struct collective *collective)
{
    return collective->origin >= SUM_OF_ALL;
}

static int root_count(const struct bench *bench)
{
    const struct collective *collective = collective_of(bench);
    return collective->origin == THE_ROOT || collective->only_root_receives ? bench->size : 1;
}

/* Neighbours are those on a ring. Block 0 goes up the ring, and block 1 down. */
static int peer_count(const struct bench *bench)
{
    if (collective_of(bench)->origin != NEIGHBORS)
        return bench->size;
    return bench->size > 2 ? 2 : 1;
}

static int neighbor_sending(const struct bench *bench, int block)
{
    return (bench->rank + (block == 0 ? bench->size - 1 : 1)) % bench->size;
}

static int sent_blocks(const struct bench *bench)
{
    return collective_of(bench)->is_personal ? peer_count(bench) : 1;
}

static int received_blocks(const struct bench *bench)
{
    enum origin origin = collective_of(bench)->origin;
    return origin == EVERYONE || origin == NEIGHBORS ? peer_count(bench) : 1;
}

static void plan_collective(struct bench *bench)
{
    bench->operations = 1;
    bench->send_bytes = (size_t)sent_blocks(bench) * (size_t)bench->bytes;
    bench->receive_bytes = (size_t)received_blocks(bench) * (size_t)bench->bytes;
}

static MPI_Comm create_ring(const struct bench *bench)
{
    int sources[] = {neighbor_sending(bench, 0), neighbor_sending(bench, 1)};
    int destinations[] = {sources[1], sources[0]}, weights[] = {1, 1}, degree = peer_count(bench);
    MPI_Comm ring;
    MPI_Dist_graph_create_adjacent(bench->comm, degree, sources, weights, degree, destinations,
                                   weights, MPI_INFO_NULL, false, &ring);
    return ring;
}

static void list_blocks(const struct bench *bench)
{
    size_t count = (size_t)peer_count(bench);
    call.counts = allocate(count, sizeof *call.counts);
    call.starts = allocate(count, sizeof *call.starts);
    call.wide_starts = allocate(count, sizeof *call.wide_starts);
    call.types = allocate(count, sizeof(MPI_Datatype));
    for (size_t i = 0; i < count; i++) {
        call.counts[i] = call.count;
        call.wide_starts[i] = (MPI_Aint)i * call.count;
        call.starts[i] = (int)call.wide_starts[i];
        call.types[i] = call.type;
    }
}

static void open_collective(struct bench *bench)
{
    const struct collective *collective = collective_of(bench);
    requests = allocate((size_t)root_count(bench), sizeof(MPI_Request));
    call = (struct call){
        .form = bench->benchmark->form,
        .send = bench->send,
        .receive = bench->receive,
        .count = is_sum(collective) ? bench->bytes / (int)sizeof(double) : bench->bytes,
        .type = is_sum(collective) ? MPI_DOUBLE : MPI_BYTE,
        .rank = bench->rank,
        .comm = collective->origin == NEIGHBORS ? create_ring(bench) : bench->comm,
        .request = requests,
    };
    list_blocks(bench);
    for (; call.form == PERSISTENT && call.root < root_count(bench); call.root++) {
        call.request = &requests[call.root];
        collective->call(&call);
    }
}

static void fill_collective(struct bench *bench)
{
    size_t bytes = (size_t)bench->bytes;
    if (is_sum(collective_of(bench)))
        multiples_fill(bench, bench->rank + 1, bench->send, bench->send_bytes);
    else
        for (int block = 0; block < sent_blocks(bench); block++)
            pattern_fill(pattern_of(bench, bench->rank, block), bench->send + block * bytes, bytes);
}

/* The root moves on each time. A fixed one could run ahead, and would seem to take no time. */
static void run_collective(struct bench *bench, int64_t steps)
{
    const struct collective *collective = collective_of(bench);
    int roots = root_count(bench);
    for (int64_t step = 0; step < steps; step++) {
        call.root = call.root + 1 < roots ? call.root + 1 : 0;
        MPI_Request *request = call.form == PERSISTENT ? &requests[call.root] : requests;
        if (call.form == PERSISTENT)
            MPI_Start(request);
        else
            collective->call(&call);
        if (call.form != BLOCKING)
            MPI_Wait(request, MPI_STATUS_IGNORE);
    }
}

static bool has_sum(const struct bench *bench)
{
    const struct collective *collective = collective_of(bench);
    int ranks = collective->origin == SUM_OF_ALL
                    ? bench->size
                    : bench->rank + (collective->origin == SUM_UP_TO_ME);
    size_t first = collective->is_personal ? (size_t)bench->rank * (size_t)call.count : 0;
    return ranks == 0 || multiples_are_in(bench, ranks * (ranks + 1.0) / 2, first, bench->receive,
                                          bench->receive_bytes);
}

static struct pattern expected_in(const struct bench *bench, int block)
{
    const struct collective *collective = collective_of(bench);
    if (collective->origin == NEIGHBORS)
        return pattern_of(bench, neighbor_sending(bench, block),
                          collective->is_personal ? block : 0);
    return pattern_of(bench, collective->origin == THE_ROOT ? call.root : block,
                      collective->is_personal ? bench->rank : 0);
}

static bool has_last_result(struct bench *bench, int64_t steps)
{
    (void)steps;
    const struct collective *collective = collective_of(bench);
    bool is_root = bench->rank == call.root;
    bool is_broadcasting = is_root && collective->origin == THE_ROOT && !collective->is_personal;
    if (is_broadcasting || (collective->only_root_receives && !is_root))
        return true;
    if (is_sum(collective))
        return has_sum(bench);
    size_t bytes = (size_t)bench->bytes;
    for (int block = 0; block < received_blocks(bench); block++)
        if (!pattern_is_in(expected_in(bench, block), bench->receive + block * bytes, bytes))
            return false;
    return true;
}

static void close_collective(struct bench *bench)
{
    for (int root = 0; call.form == PERSISTENT && root < root_count(bench); root++)
        MPI_Request_free(&requests[root]);
    if (call.comm != bench->comm)
        MPI_Comm_free(&call.comm);
    free(requests);
    free(call.counts);
    free(call.starts);
    free(call.wide_starts);
    free(call.types);
}

static const struct family family = {plan_collective, open_collective, fill_collective,
                                     run_collective,  has_last_result, close_collective};

static struct benchmark benchmark_of(const struct collective *collective, enum form form)
{
    const char *name = format_text("%s%s%s", form == NONBLOCKING ? "i" : "", collective->name,
                                   form == PERSISTENT ? "_init" : "");
    int unit = is_sum(collective) ? (int)sizeof(double) : collective->origin != NOBODY;
    return (struct benchmark){
        .name = name,
        .summary = format_text("MPI_%c%s%s%s", toupper(name[0]), name + 1,
                               is_sum(collective) ? ", summing doubles" : "",
                               collective->origin == NEIGHBORS ? " on a ring" : ""),
        .family = &family,
        .unit = unit,
        .detail = collective,
        .form = form,
        .collective = collective->name,
    };
}

const struct benchmark *collective_benchmarks(enum form form)
{
    static struct benchmark lists[PERSISTENT + 1][MOST_COLLECTIVES];
    bool is_supported = form != PERSISTENT || HAS_PERSISTENT_COLLECTIVES;
    for (int i = 0; is_supported && collectives[i].name; i++)
        lists[form][i] = benchmark_of(&collectives[i], form);
    return lists[form];
}
