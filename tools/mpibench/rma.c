/* One-sided operations. In each pair the leader is the origin, and the other rank the target. */
#include "buffers.h"
#include "pattern.h"

#include <string.h>

enum action { PUT, GET, ACCUMULATE, FETCH_AND_ADD, COMPARE_AND_SWAP };
enum ending { FLUSH, UNLOCK, FENCE, COMPLETE };

struct access {
    enum action action;
    enum ending ending;   /* of each step */
    bool uses_win_create; /* on the receive buffer */
};

static MPI_Win window;
static char *window_base;
static MPI_Group partner_group;
static int64_t counter_before; /* what the latest atomic operation fetched */

static const struct access *access_of(const struct bench *bench)
{
    return bench->benchmark->detail;
}

static size_t window_bytes(const struct bench *bench)
{
    return bench->benchmark->unit ? (size_t)bench->bytes : sizeof(int64_t);
}

/* The window is laid out like the receive buffers, with a part for each step if it is cold. */
static char *exposed(const struct bench *bench)
{
    return window_base + (bench->receive - bench->first_receive);
}

static void plan_access(struct bench *bench)
{
    bench->operations = 1;
    bench->send_bytes = bench->receive_bytes = window_bytes(bench);
}

static void open_window(struct bench *bench)
{
    MPI_Aint bytes =
        (MPI_Aint)((size_t)(bench->copies - 1) * bench->receive_stride + window_bytes(bench));
    window_base = bench->first_receive;
    if (access_of(bench)->uses_win_create)
        MPI_Win_create(window_base, bytes, 1, MPI_INFO_NULL, bench->comm, &window);
    else /* Some MPIs misplace windows whose size is not a multiple of 16. */
        MPI_Win_allocate((bytes + 15) / 16 * 16, 1, MPI_INFO_NULL, bench->comm, &window_base,
                         &window);

    int partner = partner_of(bench);
    MPI_Group group;
    MPI_Comm_group(bench->comm, &group);
    MPI_Group_incl(group, partner != MPI_PROC_NULL, &partner, &partner_group);
    MPI_Group_free(&group);
}

static void fill_window(struct bench *bench)
{
    enum action action = access_of(bench)->action;
    struct pattern pattern = pattern_of(bench, bench->rank, 0);
    if (action == ACCUMULATE)
        multiples_fill(bench, 1, bench->send, bench->send_bytes);
    else
        pattern_fill(pattern, bench->send, bench->send_bytes);

    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, bench->rank, 0, window);
    if (action == GET)
        pattern_fill(pattern, exposed(bench), window_bytes(bench));
    else
        memset(exposed(bench), 0, window_bytes(bench));
    MPI_Win_unlock(bench->rank, window);
    if (bench->is_cold)
        evict(exposed(bench), window_bytes(bench));
}

static void act(struct bench *bench, enum action action, int target, int64_t step)
{
    /* Operands must last until the step ends. */
    static const int64_t one = 1;
    static int64_t expected, next;
    int bytes = bench->bytes, doubles = bytes / (int)sizeof(double);
    use_buffers_of(bench, step);
    MPI_Aint place = exposed(bench) - window_base;
    switch (action) {
    case PUT:
        MPI_Put(bench->send, bytes, MPI_BYTE, target, place, bytes, MPI_BYTE, window);
        break;
    case GET:
        MPI_Get(bench->receive, bytes, MPI_BYTE, target, place, bytes, MPI_BYTE, window);
        break;
    case ACCUMULATE:
        MPI_Accumulate(bench->send, doubles, MPI_DOUBLE, target, place, doubles, MPI_DOUBLE,
                       MPI_SUM, window);
        break;
    case FETCH_AND_ADD:
        MPI_Fetch_and_op(&one, &counter_before, MPI_INT64_T, target, 0, MPI_SUM, window);
        break;
    case COMPARE_AND_SWAP:
        expected = step;
        next = step + 1;
        MPI_Compare_and_swap(&next, &expected, &counter_before, MPI_INT64_T, target, 0, window);
        break;
    }
}

static void run_passive(struct bench *bench, int64_t steps)
{
    const struct access *access = access_of(bench);
    int target = partner_of(bench);
    MPI_Win_lock(MPI_LOCK_SHARED, target, 0, window);
    for (int64_t step = 0; step < steps; step++) {
        act(bench, access->action, target, step);
        if (access->ending == FLUSH) {
            MPI_Win_flush(target, window);
        } else {
            MPI_Win_unlock(target, window);
            MPI_Win_lock(MPI_LOCK_SHARED, target, 0, window);
        }
    }
    MPI_Win_unlock(target, window);
}

static void run_fenced(struct bench *bench, int64_t steps)
{
    MPI_Win_fence(MPI_MODE_NOPRECEDE, window);
    for (int64_t step = 0; step < steps; step++) {
        if (leads_pair(bench))
            act(bench, access_of(bench)->action, partner_of(bench), step);
        MPI_Win_fence(step + 1 == steps ? MPI_MODE_NOSUCCEED : 0, window);
    }
}

static void run_posted(struct bench *bench, int64_t steps)
{
    for (int64_t step = 0; step < steps; step++) {
        if (leads_pair(bench)) {
            MPI_Win_start(partner_group, 0, window);
            act(bench, access_of(bench)->action, partner_of(bench), step);
            MPI_Win_complete(window);
        } else if (follows_in_pair(bench)) {
            MPI_Win_post(partner_group, 0, window);
            MPI_Win_wait(window);
        }
    }
}

static void run_access(struct bench *bench, int64_t steps)
{
    if (access_of(bench)->ending == FENCE)
        run_fenced(bench, steps);
    else if (access_of(bench)->ending == COMPLETE)
        run_posted(bench, steps);
    else if (leads_pair(bench))
        run_passive(bench, steps);
}

static bool origin_is_right(const struct bench *bench, int64_t steps)
{
    if (access_of(bench)->action == GET)
        return pattern_is_in(pattern_of(bench, partner_of(bench), 0), bench->receive,
                             bench->receive_bytes);
    return bench->benchmark->unit || counter_before == steps - 1;
}

static bool target_is_right(const struct bench *bench, int64_t steps)
{
    enum action action = access_of(bench)->action;
    if (action == ACCUMULATE)
        return multiples_are_in(bench, bench->is_cold ? 1 : (double)steps, exposed(bench),
                                window_bytes(bench));
    if (action == PUT || action == GET)
        return pattern_is_in(pattern_of(bench, action == PUT ? partner_of(bench) : bench->rank, 0),
                             exposed(bench), window_bytes(bench));
    return memcmp(exposed(bench), &steps, sizeof steps) == 0;
}

static bool window_is_right(struct bench *bench, int64_t steps)
{
    if (!follows_in_pair(bench))
        return !leads_pair(bench) || origin_is_right(bench, steps);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, bench->rank, 0, window);
    bool is_right = target_is_right(bench, steps);
    MPI_Win_unlock(bench->rank, window);
    return is_right;
}

static void close_window(struct bench *bench)
{
    if (partner_of(bench) != MPI_PROC_NULL)
        MPI_Group_free(&partner_group);
    MPI_Win_free(&window);
}

static const struct family windows = {
    .plan = plan_access,
    .open = open_window,
    .fill = fill_window,
    .run = run_access,
    .has_right_data = window_is_right,
    .close = close_window,
};

#define ACCESS(...)                                                                                \
    .detail = &(const struct access)                                                               \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }

const struct benchmark rma_benchmarks[] = {
    {"put", "MPI_Put and a flush", &windows, 1, ACCESS(PUT, FLUSH, false)},
    {"get", "MPI_Get and a flush", &windows, 1, ACCESS(GET, FLUSH, false)},
    {"accumulate", "MPI_Accumulate of doubles and a flush", &windows, sizeof(double),
     ACCESS(ACCUMULATE, FLUSH, false)},
    {"fetch_and_op", "MPI_Fetch_and_op and a flush", &windows, 0,
     ACCESS(FETCH_AND_ADD, FLUSH, false)},
    {"compare_and_swap", "MPI_Compare_and_swap and a flush", &windows, 0,
     ACCESS(COMPARE_AND_SWAP, FLUSH, false)},
    {"put_lock", "MPI_Put between a lock and an unlock", &windows, 1, ACCESS(PUT, UNLOCK, false)},
    {"put_fence", "MPI_Put and a fence", &windows, 1, ACCESS(PUT, FENCE, false)},
    {"put_pscw", "MPI_Put with post, start, complete and wait", &windows, 1,
     ACCESS(PUT, COMPLETE, false)},
    {"put_win_create", "MPI_Put and a flush, on a window from MPI_Win_create", &windows, 1,
     ACCESS(PUT, FLUSH, true)},
    {"get_win_create", "MPI_Get and a flush, on a window from MPI_Win_create", &windows, 1,
     ACCESS(GET, FLUSH, true)},
    {0},
};
