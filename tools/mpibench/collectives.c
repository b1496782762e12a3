/* Times any collective. A size is that of one block, or of the vector of a reduction. */
#include "collectives.h"

#include "elements.h"
#include "options.h"
#include "pattern.h"
#include "work.h"

#include <ctype.h>
#include <stdlib.h>

enum { MOST_COLLECTIVES = 32 };

static struct call call;
static MPI_Request *requests; /* a persistent call needs one for each turn */

/* Each call has the next turn, which decides its root and its buffers. */
static int turn;

static const struct collective *collective_of(const struct bench *bench)
{
    return bench->benchmark->detail;
}

static bool reduces(const struct collective *collective)
{
    return collective->origin >= SUM_OF_ALL;
}

static int root_count(const struct bench *bench)
{
    const struct collective *collective = collective_of(bench);
    return collective->origin == THE_ROOT || collective->only_root_receives ? bench->size : 1;
}

static int turn_count(const struct bench *bench)
{
    return bench->is_cold ? bench->copies : root_count(bench);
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

int collective_unit(const struct options *options, const struct benchmark *benchmark)
{
    const struct collective *collective = benchmark->detail;
    if (reduces(collective))
        return reduction_extent(options->reduction);
    return collective->origin == NOBODY ? 0 : options->element ? options->element->bytes : 1;
}

void collective_describe(const struct bench *bench, struct result *result)
{
    const struct options *options = bench->options;
    if (reduces(collective_of(bench))) {
        result->datatype = options->reduction.element->name;
        result->operation = options->reduction.operation->name;
    } else if (bench->benchmark->unit) {
        result->datatype = options->element ? options->element->name : "byte";
    }
}

static size_t bytes_of(const struct bench *bench, int count)
{
    return (size_t)count * (size_t)collective_unit(bench->options, bench->benchmark);
}

/* Uneven blocks rise from almost nothing to almost twice the size, which is their mean. */
static int count_of_block(const struct bench *bench, int block)
{
    int unit = collective_unit(bench->options, bench->benchmark);
    int64_t mean = unit ? bench->bytes / unit : 0;
    if (!bench->benchmark->is_uneven)
        return (int)mean;
    /* In an all-to-all, both ends of a block must work out the same count. */
    bool is_all_to_all = sent_blocks(bench) > 1 && received_blocks(bench) > 1;
    int64_t place = is_all_to_all ? (block + bench->rank) % bench->size : block;
    return (int)(mean * (place + 1) * (place + 1) / bench->size -
                 mean * place * place / bench->size);
}

/* A buffer of one block is planned for the longest that any rank has. */
static size_t room_for(const struct bench *bench, int blocks)
{
    return (size_t)bench->bytes * (size_t)(blocks == 1 && bench->benchmark->is_uneven ? 2 : blocks);
}

static void plan_collective(struct bench *bench)
{
    bench->operations = 1;
    bench->send_bytes = room_for(bench, sent_blocks(bench));
    bench->receive_bytes = room_for(bench, received_blocks(bench));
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
    call.byte_starts = allocate(count, sizeof *call.byte_starts);
    call.wide_starts = allocate(count, sizeof *call.wide_starts);
    call.types = allocate(count, sizeof(MPI_Datatype));
    /* The buffers of any other collective need not hold a block for each peer. */
    bool has_many_blocks = sent_blocks(bench) > 1 || received_blocks(bench) > 1;
    for (int i = 0; i < peer_count(bench); i++) {
        call.counts[i] = count_of_block(bench, i);
        call.starts[i] = i > 0 && has_many_blocks ? call.starts[i - 1] + call.counts[i - 1] : 0;
        call.wide_starts[i] = call.byte_starts[i] = (int)bytes_of(bench, call.starts[i]);
        call.types[i] = call.type;
    }
}

static void choose_type_and_op(const struct bench *bench)
{
    const struct options *options = bench->options;
    call.type = options->element ? options->element->type : MPI_BYTE;
    if (reduces(collective_of(bench)))
        call.type = reduction_type(options->reduction);
    call.op = options->reduction.operation->op;
    if (call.op == MPI_OP_NULL)
        MPI_Op_create(options->reduction.element->add, true, &call.op);
}

static void take_turn(struct bench *bench, int roots)
{
    use_buffers_of(bench, turn);
    call.send = bench->send;
    call.receive = bench->receive;
    call.root = turn < roots ? turn : turn % roots;
    call.request = call.form == PERSISTENT ? &requests[turn] : requests;
}

static void open_collective(struct bench *bench)
{
    const struct collective *collective = collective_of(bench);
    requests = allocate((size_t)turn_count(bench), sizeof(MPI_Request));
    call = (struct call){
        .form = bench->benchmark->form,
        .count = count_of_block(bench, bench->rank),
        .rank = bench->rank,
        .comm = collective->origin == NEIGHBORS ? create_ring(bench) : bench->comm,
    };
    choose_type_and_op(bench);
    list_blocks(bench);
    for (turn = 0; call.form == PERSISTENT && turn < turn_count(bench); turn++) {
        take_turn(bench, root_count(bench));
        collective->call(&call);
    }
}

/* The length of one of a buffer's blocks, in elements. */
static int count_among(int blocks, int block)
{
    return blocks == 1 ? call.count : call.counts[block];
}

static void fill_collective(struct bench *bench)
{
    int blocks = sent_blocks(bench);
    if (reduces(collective_of(bench))) {
        int count = call.starts[blocks - 1] + count_among(blocks, blocks - 1);
        reduction_fill(bench->options->reduction, bench, bench->send, count);
        return;
    }
    for (int block = 0; block < blocks; block++)
        pattern_fill(pattern_of(bench, bench->rank, block), bench->send + call.byte_starts[block],
                     bytes_of(bench, count_among(blocks, block)));
}

/* The root moves on each time. A fixed one could run ahead, and would seem to take no time. */
static void run_collective(struct bench *bench, int64_t steps)
{
    const struct collective *collective = collective_of(bench);
    int roots = root_count(bench), turns = turn_count(bench);
    if (bench->is_cold)
        turn = -1;
    for (int64_t step = 0; step < steps; step++) {
        turn = turn + 1 < turns ? turn + 1 : 0;
        take_turn(bench, roots);
        if (call.form == PERSISTENT)
            MPI_Start(call.request);
        else
            collective->call(&call);
        if (bench->work > 0)
            compute(bench->work);
        if (call.form != BLOCKING)
            MPI_Wait(call.request, MPI_STATUS_IGNORE);
    }
}

static bool has_reduction(const struct bench *bench)
{
    const struct collective *collective = collective_of(bench);
    int ranks = collective->origin == SUM_OF_ALL
                    ? bench->size
                    : bench->rank + (collective->origin == SUM_UP_TO_ME);
    return ranks == 0 || reduction_is_in(bench->options->reduction, bench, ranks,
                                         call.starts[bench->rank], bench->receive, call.count);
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
    if (reduces(collective))
        return has_reduction(bench);
    int blocks = received_blocks(bench);
    for (int block = 0; block < blocks; block++)
        if (!pattern_is_in(expected_in(bench, block), bench->receive + call.byte_starts[block],
                           bytes_of(bench, count_among(blocks, block))))
            return false;
    return true;
}

static void close_collective(struct bench *bench)
{
    for (int i = 0; call.form == PERSISTENT && i < turn_count(bench); i++)
        MPI_Request_free(&requests[i]);
    if (call.comm != bench->comm)
        MPI_Comm_free(&call.comm);
    if (call.op != bench->options->reduction.operation->op)
        MPI_Op_free(&call.op);
    free(requests);
    free(call.counts);
    free(call.starts);
    free(call.byte_starts);
    free(call.wide_starts);
    free(call.types);
}

static const struct family family = {
    .plan = plan_collective,
    .open = open_collective,
    .fill = fill_collective,
    .run = run_collective,
    .has_right_data = has_last_result,
    .close = close_collective,
};

static struct benchmark benchmark_of(const struct collective *collective, enum form form)
{
    const char *name = format_text("%s%s%s", form == NONBLOCKING ? "i" : "", collective->name,
                                   form == PERSISTENT ? "_init" : "");
    return (struct benchmark){
        .name = name,
        .summary = format_text("MPI_%c%s%s", toupper(name[0]), name + 1,
                               collective->origin == NEIGHBORS ? " on a ring" : ""),
        .family = &family,
        .unit = collective->origin != NOBODY,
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

const struct benchmark *uneven_benchmarks(void)
{
    static struct benchmark list[MOST_COLLECTIVES];
    struct benchmark *next = list;
    for (const struct collective *each = collectives; each->name; each++) {
        if (!each->takes_uneven_blocks)
            continue;
        *next = benchmark_of(each, BLOCKING);
        next->name = format_text("%s_uneven", next->name);
        next->summary = format_text("%s with blocks of up to twice the size", next->summary);
        next->is_uneven = true;
        next++;
    }
    return list;
}
