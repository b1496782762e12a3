/* Applications that trade blocks with their neighbours. As in a real program, each step writes
 * what it sends and reads what it received, so data starts and ends in the user's cache. */
#include "pattern.h"
#include "work.h"

enum { DIMENSIONS = 3, FACES = 2 * DIMENSIONS, LEAST_WORK = 1000 };

struct trade {
    void (*step)(const struct bench *bench);
    bool is_on_grid; /* else on a ring */
};

/* A rank sends its block i to `destinations[i]`, and gets block i of `sources[i]`. */
static int block_count, sources[FACES], destinations[FACES];
static MPI_Request requests[2 * FACES];
static MPI_Status statuses[2 * FACES];
static MPI_Win window;

static const struct trade *trade_of(const struct bench *bench)
{
    return bench->benchmark->detail;
}

static char *sent(const struct bench *bench, int block)
{
    return bench->send + (size_t)block * (size_t)bench->bytes;
}

static char *received(const struct bench *bench, int block)
{
    return bench->receive + (size_t)block * (size_t)bench->bytes;
}

static void start_trade(const struct bench *bench)
{
    for (int i = 0; i < block_count; i++)
        MPI_Irecv(received(bench, i), bench->bytes, MPI_BYTE, sources[i], i, bench->comm,
                  &requests[i]);
    for (int i = 0; i < block_count; i++)
        MPI_Isend(sent(bench, i), bench->bytes, MPI_BYTE, destinations[i], i, bench->comm,
                  &requests[block_count + i]);
}

static void finish_trade(void)
{
    MPI_Waitall(2 * block_count, requests, statuses);
}

static void trade_by_isend(const struct bench *bench)
{
    start_trade(bench);
    finish_trade();
}

static void trade_while_computing(const struct bench *bench)
{
    start_trade(bench);
    compute(LEAST_WORK + bench->bytes / (int)sizeof(double));
    finish_trade();
}

static void trade_and_sum(const struct bench *bench)
{
    trade_by_isend(bench);
    for (int product = 0; product < 2; product++) {
        double sum = 1;
        MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, bench->comm);
        if (sum != bench->size)
            abort_for_wrong_data(bench);
    }
}

static void trade_by_sendrecv(const struct bench *bench)
{
    for (int i = 0; i < block_count; i++)
        MPI_Sendrecv(sent(bench, i), bench->bytes, MPI_BYTE, destinations[i], i, received(bench, i),
                     bench->bytes, MPI_BYTE, sources[i], i, bench->comm, MPI_STATUS_IGNORE);
}

static void trade_by_probe(const struct bench *bench)
{
    for (int i = 0; i < block_count; i++)
        MPI_Isend(sent(bench, i), bench->bytes, MPI_BYTE, destinations[i], i, bench->comm,
                  &requests[i]);
    for (int i = 0; i < block_count; i++) {
        int bytes;
        MPI_Probe(sources[i], i, bench->comm, statuses);
        MPI_Get_count(statuses, MPI_BYTE, &bytes);
        MPI_Recv(received(bench, i), bytes, MPI_BYTE, sources[i], i, bench->comm,
                 MPI_STATUS_IGNORE);
    }
    MPI_Waitall(block_count, requests, statuses);
}

static void make_requests(const struct bench *bench)
{
    for (int i = 0; i < block_count; i++) {
        MPI_Recv_init(received(bench, i), bench->bytes, MPI_BYTE, sources[i], i, bench->comm,
                      &requests[i]);
        MPI_Send_init(sent(bench, i), bench->bytes, MPI_BYTE, destinations[i], i, bench->comm,
                      &requests[block_count + i]);
    }
}

static void trade_by_start(const struct bench *bench)
{
    (void)bench;
    MPI_Startall(2 * block_count, requests);
    finish_trade();
}

static void make_window(const struct bench *bench)
{
    MPI_Win_create(bench->receive, (MPI_Aint)bench->receive_bytes, 1, MPI_INFO_NULL, bench->comm,
                   &window);
}

static void trade_by_put(const struct bench *bench)
{
    MPI_Win_fence(MPI_MODE_NOPRECEDE, window);
    for (int i = 0; i < block_count; i++)
        MPI_Put(sent(bench, i), bench->bytes, MPI_BYTE, destinations[i],
                received(bench, i) - bench->receive, bench->bytes, MPI_BYTE, window);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
}

static void trade_by_new_window(const struct bench *bench)
{
    make_window(bench);
    trade_by_put(bench);
    MPI_Win_free(&window);
}

static void plan_trade(struct bench *bench)
{
    block_count = trade_of(bench)->is_on_grid ? FACES : 1;
    bench->operations = 1;
    bench->send_bytes = bench->receive_bytes = (size_t)block_count * (size_t)bench->bytes;
}

/* The ring and the grid are periodic, so in a thin grid a rank is its own neighbour. */
static void find_neighbors(const struct bench *bench)
{
    int lengths[DIMENSIONS] = {0}, periods[DIMENSIONS] = {true, true, true};
    int dimensions = trade_of(bench)->is_on_grid ? DIMENSIONS : 1;
    MPI_Comm grid;
    MPI_Dims_create(bench->size, dimensions, lengths);
    MPI_Cart_create(bench->comm, dimensions, lengths, periods, false, &grid);
    for (int i = 0; i < block_count; i++)
        MPI_Cart_shift(grid, i / 2, i % 2 ? -1 : 1, &sources[i], &destinations[i]);
    MPI_Comm_free(&grid);
}

static void open_trade(struct bench *bench)
{
    find_neighbors(bench);
    if (trade_of(bench)->step == trade_by_start)
        make_requests(bench);
    if (trade_of(bench)->step == trade_by_put)
        make_window(bench);
}

static void fill_blocks(struct bench *bench)
{
    for (int i = 0; i < block_count; i++)
        pattern_fill(pattern_of(bench, bench->rank, i), sent(bench, i), (size_t)bench->bytes);
}

static void run_trade(struct bench *bench, int64_t steps)
{
    for (int64_t step = 0; step < steps; step++) {
        rewrite_lines(bench->send, bench->send_bytes);
        trade_of(bench)->step(bench);
        read_lines(bench->receive, bench->receive_bytes);
    }
}

static bool has_neighbors_blocks(struct bench *bench, int64_t steps)
{
    (void)steps;
    for (int i = 0; i < block_count; i++)
        if (!pattern_is_in(pattern_of(bench, sources[i], i), received(bench, i),
                           (size_t)bench->bytes))
            return false;
    return true;
}

static void close_trade(struct bench *bench)
{
    for (int i = 0; trade_of(bench)->step == trade_by_start && i < 2 * block_count; i++)
        MPI_Request_free(&requests[i]);
    if (trade_of(bench)->step == trade_by_put)
        MPI_Win_free(&window);
}

static const struct family trading = {
    .plan = plan_trade,
    .open = open_trade,
    .fill = fill_blocks,
    .run = run_trade,
    .has_right_data = has_neighbors_blocks,
    .close = close_trade,
    .touches_its_data = true,
};

#define TRADE(...) &trading, 1, .detail = (&(const struct trade){__VA_ARGS__})
#define ON_RING(step) TRADE(step, .is_on_grid = false)
#define ON_GRID(step) TRADE(step, .is_on_grid = true)

const struct benchmark neighbor_benchmarks[] = {
    {"exchange", "All pass a block round a ring at once, by MPI_Isend", ON_RING(trade_by_isend)},
    {"exchange_sendrecv", "An exchange by MPI_Sendrecv", ON_RING(trade_by_sendrecv)},
    {"exchange_persistent", "An exchange by persistent requests", ON_RING(trade_by_start)},
    {"exchange_probed", "An exchange that probes for the size", ON_RING(trade_by_probe)},
    {"exchange_computing", "An exchange with scalar work before the wait",
     ON_RING(trade_while_computing)},
    {"exchange_new_window", "An exchange by MPI_Put, on a window that is used once",
     ON_RING(trade_by_new_window)},
    {"halo", "The six faces of a 3-D grid, by MPI_Isend", ON_GRID(trade_by_isend)},
    {"halo_put", "A halo by MPI_Put between fences", ON_GRID(trade_by_put)},
    {"halo_solver", "A halo and two dot products, as in conjugate gradients",
     ON_GRID(trade_and_sum)},
    {0},
};
