/* Applications in which a rank does not know who will talk to it next. */
#include "pattern.h"
#include "work.h"

enum { MANAGER = 0, TAG_TASK = 0, TAG_STOP = 1 };

static void plan_tasks(struct bench *bench)
{
    bench->operations = bench->size - 1;
    bench->send_bytes = bench->receive_bytes = (size_t)bench->bytes;
}

static void fill_task(struct bench *bench)
{
    pattern_fill(pattern_of(bench, bench->rank, 0), bench->send, bench->send_bytes);
}

static void send_task(const struct bench *bench, int worker)
{
    rewrite_lines(bench->send, bench->send_bytes);
    MPI_Send(bench->send, bench->bytes, MPI_BYTE, worker, TAG_TASK, bench->comm);
}

static MPI_Status receive_from(const struct bench *bench, int source)
{
    MPI_Status status;
    MPI_Recv(bench->receive, bench->bytes, MPI_BYTE, source, MPI_ANY_TAG, bench->comm, &status);
    read_lines(bench->receive, bench->receive_bytes);
    return status;
}

static void manage(const struct bench *bench, int64_t tasks)
{
    int workers = bench->size - 1;
    for (int worker = 1; worker <= workers; worker++)
        send_task(bench, worker);
    for (int64_t unanswered = tasks; unanswered > 0; unanswered--) {
        int worker = receive_from(bench, MPI_ANY_SOURCE).MPI_SOURCE;
        if (unanswered > workers)
            send_task(bench, worker);
        else
            MPI_Send(NULL, 0, MPI_BYTE, worker, TAG_STOP, bench->comm);
    }
}

static void run_tasks(struct bench *bench, int64_t steps)
{
    if (bench->rank == MANAGER)
        manage(bench, steps * bench->operations);
    else
        while (receive_from(bench, MANAGER).MPI_TAG == TAG_TASK)
            MPI_Send(bench->receive, bench->bytes, MPI_BYTE, MANAGER, TAG_TASK, bench->comm);
}

static bool has_managers_data(struct bench *bench, int64_t steps)
{
    (void)steps;
    return pattern_is_in(pattern_of(bench, MANAGER, 0), bench->receive, bench->receive_bytes);
}

static const struct family farming = {
    .plan = plan_tasks,
    .fill = fill_task,
    .run = run_tasks,
    .has_right_data = has_managers_data,
    .touches_its_data = true,
};

/* A table is spread over all ranks, and a step is a batch of accesses to places all over it. */
enum { ENTRIES = 4096, BATCH = 64, SKIP = 1237 };

struct table_use {
    bool adds; /* else it reads */
    bool uses_win_create;
};

struct place {
    int rank, entry;
};

static MPI_Win window;
static int64_t *entries;
static int64_t fetched[BATCH];

static const struct table_use *use_of(const struct bench *bench)
{
    return bench->benchmark->detail;
}

/* Every rank visits the same entries, each time on the rank that many further on. */
static struct place place_of(const struct bench *bench, int64_t access)
{
    return (struct place){(int)((bench->rank + access) % bench->size),
                          (int)(access * SKIP % ENTRIES)};
}

static int64_t first_value(const struct bench *bench, struct place place)
{
    return (int64_t)(pattern_of(bench, place.rank, place.entry).key >> 2);
}

static void plan_table(struct bench *bench)
{
    bench->operations = BATCH;
    bench->receive_bytes = ENTRIES * sizeof *entries;
}

static void open_table(struct bench *bench)
{
    MPI_Aint bytes = (MPI_Aint)bench->receive_bytes;
    entries = (int64_t *)bench->receive;
    if (use_of(bench)->uses_win_create)
        MPI_Win_create(entries, bytes, sizeof *entries, MPI_INFO_NULL, bench->comm, &window);
    else
        MPI_Win_allocate(bytes, sizeof *entries, MPI_INFO_NULL, bench->comm, &entries, &window);
}

static void fill_table(struct bench *bench)
{
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, bench->rank, 0, window);
    for (int entry = 0; entry < ENTRIES; entry++)
        entries[entry] = first_value(bench, (struct place){bench->rank, entry});
    MPI_Win_unlock(bench->rank, window);
}

static void run_table(struct bench *bench, int64_t steps)
{
    static const int64_t one = 1;
    bool adds = use_of(bench)->adds;
    MPI_Win_lock_all(0, window);
    for (int64_t step = 0; step < steps; step++) {
        for (int i = 0; i < BATCH; i++) {
            struct place place = place_of(bench, step * BATCH + i);
            if (adds)
                MPI_Accumulate(&one, 1, MPI_INT64_T, place.rank, place.entry, 1, MPI_INT64_T,
                               MPI_SUM, window);
            else
                MPI_Get(&fetched[i], 1, MPI_INT64_T, place.rank, place.entry, 1, MPI_INT64_T,
                        window);
        }
        MPI_Win_flush_all(window);
    }
    MPI_Win_unlock_all(window);
}

/* Of each access, exactly one rank's lands here. */
static bool has_every_addition(const struct bench *bench, int64_t accesses)
{
    bool is_right = true;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, bench->rank, 0, window);
    for (int access = 0; access < ENTRIES; access++) {
        struct place place = {bench->rank, place_of(bench, access).entry};
        int64_t visits = accesses / ENTRIES + (access < accesses % ENTRIES);
        is_right &= entries[place.entry] == first_value(bench, place) + visits;
    }
    MPI_Win_unlock(bench->rank, window);
    return is_right;
}

static bool table_is_right(struct bench *bench, int64_t steps)
{
    if (use_of(bench)->adds)
        return has_every_addition(bench, steps * BATCH);
    for (int i = 0; i < BATCH; i++)
        if (fetched[i] != first_value(bench, place_of(bench, (steps - 1) * BATCH + i)))
            return false;
    return true;
}

static void close_table(struct bench *bench)
{
    (void)bench;
    MPI_Win_free(&window);
}

static const struct family tables = {
    .plan = plan_table,
    .open = open_table,
    .fill = fill_table,
    .run = run_table,
    .has_right_data = table_is_right,
    .close = close_table,
};

const struct benchmark irregular_benchmarks[] = {
    {"task_farm", "A task and its answer, which rank 0 takes from any worker", &farming, .unit = 1},
    {"histogram", "MPI_Accumulate of one number to any rank, flushed 64 at a time", &tables,
     .detail = &(const struct table_use){true, false}},
    {"histogram_win_create", "A histogram on a window from MPI_Win_create", &tables,
     .detail = &(const struct table_use){true, true}},
    {"lookup", "MPI_Get of one number from any rank, flushed 64 at a time", &tables,
     .detail = &(const struct table_use){false, false}},
    {"lookup_win_create", "A lookup on a window from MPI_Win_create", &tables,
     .detail = &(const struct table_use){false, true}},
    {0},
};
