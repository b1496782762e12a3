/* Lets one test body run a collective in all of its forms, on several kinds of communicator. */
#pragma once

#include "test/jobs/job.h"

enum { MOST_RANKS = 40, GAP = -7 };
enum form { BLOCKING, NONBLOCKING, PERSISTENT, FORM_COUNT };

/* What varies from one call to the next. It is the same on all ranks. */
static struct trial {
    enum form form;
    bool large, in_place, shared_memory;
    int count, seed;
    MPI_Comm comm;
    bool is_inter;
    int rank, size, partners;
    int root; /* as this rank passes it */
    bool is_root, is_leaf;
} trial;

static inline void complete(MPI_Request *request)
{
    if (trial.form == PERSISTENT)
        MPI_Start(request);
    MPI_Wait(request, MPI_STATUS_IGNORE);
    if (trial.form == PERSISTENT)
        MPI_Request_free(request);
}

#define CALL_FORM(blocking, nonblocking, suffix, ...)                                              \
    do {                                                                                           \
        MPI_Request request = MPI_REQUEST_NULL;                                                    \
        if (trial.form == BLOCKING)                                                                \
            MPI_##blocking##suffix(__VA_ARGS__);                                                   \
        else if (trial.form == NONBLOCKING)                                                        \
            MPI_##nonblocking##suffix(__VA_ARGS__, &request);                                      \
        else                                                                                       \
            MPI_##blocking##_init##suffix(__VA_ARGS__, MPI_INFO_NULL, &request);                   \
        complete(&request);                                                                        \
    } while (0)

/* The arguments may use COUNTS() and DISPLACEMENTS(), which follow the width of the call. */
#define CALL(blocking, nonblocking, ...)                                                           \
    do {                                                                                           \
        if (trial.large)                                                                           \
            CALL_FORM(blocking, nonblocking, _c, __VA_ARGS__);                                     \
        else                                                                                       \
            CALL_FORM(blocking, nonblocking, , __VA_ARGS__);                                       \
    } while (0)

#define COUNTS(side) (trial.large ? (void *)(side).large_counts : (void *)(side).counts)
#define DISPLACEMENTS(side) (trial.large ? (void *)(side).large_starts : (void *)(side).starts)

/* Blocks of ints. Ranks differ in whether they leave a gap after each int. */
struct side {
    int *data;
    int length, spacing;
    MPI_Datatype type, types[MOST_RANKS];
    int block_count;
    int counts[MOST_RANKS], starts[MOST_RANKS];
    MPI_Count large_counts[MOST_RANKS];
    MPI_Aint large_starts[MOST_RANKS];
};

static MPI_Datatype spaced_int;

static inline void *trial_allocate(size_t bytes)
{
    void *memory = NULL;
    if (!trial.shared_memory)
        return job_allocate(bytes);
    MPI_Alloc_mem((MPI_Aint)bytes, MPI_INFO_NULL, &memory);
    return memory;
}

static inline void trial_free(void *memory)
{
    if (trial.shared_memory)
        MPI_Free_mem(memory);
    else
        free(memory);
}

/* Irregular blocks lie in reverse order, with room between them. */
static inline void side_open(struct side *side, int block_count, const int *counts, bool irregular,
                             int salt)
{
    bool spaced = (world_rank + salt + trial.seed / 2) % 3 == 0;
    *side = (struct side){
        .block_count = block_count, .spacing = 1 + spaced, .type = spaced ? spaced_int : MPI_INT};
    int next = 0;
    for (int turn = 0; turn < block_count; turn++) {
        int block = irregular ? block_count - 1 - turn : turn;
        side->large_counts[block] = side->counts[block] = counts[block];
        side->large_starts[block] = side->starts[block] = next;
        side->types[block] = side->type;
        next += counts[block] + irregular;
    }
    side->length = next * side->spacing + 1;
    side->data = trial_allocate((size_t)side->length * sizeof(int));
    for (int i = 0; i < side->length; i++)
        side->data[i] = GAP;
}

/* For the w forms. */
static inline struct side side_in_bytes(struct side side)
{
    for (int block = 0; block < side.block_count; block++)
        side.large_starts[block] = side.starts[block] *= side.spacing * (int)sizeof(int);
    return side;
}

static inline int value_at(int label, int index)
{
    return trial.seed * 7919 + label * 104729 + index;
}

static inline void side_fill(struct side *side, int block, int label)
{
    for (int i = 0; i < side->counts[block]; i++)
        side->data[(side->starts[block] + i) * side->spacing] = value_at(label, i);
}

/* Turns the block back into a gap. */
static inline void side_expect(struct side *side, int block, int label)
{
    for (int i = 0; i < side->counts[block]; i++) {
        int *item = &side->data[(side->starts[block] + i) * side->spacing];
        EXPECT_EQUAL(*item, value_at(label, i));
        *item = GAP;
    }
}

/* Everything that was written must have been expected. */
static inline void side_close_checked(struct side *side)
{
    for (int i = 0; i < side->length; i++)
        EXPECT_EQUAL(side->data[i], GAP);
    trial_free(side->data);
}

static inline void trial_use(MPI_Comm comm)
{
    int is_inter;
    MPI_Comm_test_inter(comm, &is_inter);
    trial.comm = comm;
    trial.is_inter = is_inter;
    MPI_Comm_rank(comm, &trial.rank);
    MPI_Comm_size(comm, &trial.size);
    trial.partners = trial.size;
    if (is_inter)
        MPI_Comm_remote_size(comm, &trial.partners);
}

/* The first third of the ranks face the rest. */
static inline bool is_in_first_group(void)
{
    return world_rank <= (world_size - 1) / 3;
}

static inline MPI_Comm make_intercomm(void)
{
    MPI_Comm local, inter;
    int remote_leader = is_in_first_group() ? (world_size - 1) / 3 + 1 : 0;
    MPI_Comm_split(MPI_COMM_WORLD, is_in_first_group(), 0, &local);
    MPI_Intercomm_create(local, 0, MPI_COMM_WORLD, remote_leader, 0, &inter);
    MPI_Comm_free(&local);
    return inter;
}

static inline void choose_root(void)
{
    trial.root = trial.seed % trial.partners;
    trial.is_root = trial.root == trial.rank;
    trial.is_leaf = true;
    if (trial.is_inter) {
        trial.is_leaf = is_in_first_group() == (trial.seed % 5 < 2);
        trial.is_root = !trial.is_leaf && trial.seed % trial.size == trial.rank;
        if (!trial.is_leaf)
            trial.root = trial.is_root ? MPI_ROOT : MPI_PROC_NULL;
    }
}

/* Short calls get every variation, and long ones those that change the path of the data. */
static inline void run_trials(MPI_Comm comm, void (*body)(void), int long_count)
{
    const int counts[] = {0, 1, 3, 300, long_count};
    MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &spaced_int);
    MPI_Type_commit(&spaced_int);
    trial_use(comm);
    for (int size = 0; size < LENGTH(counts); size++) {
        for (int variant = 0; variant < 2 * FORM_COUNT; variant++) {
            trial.seed++;
            trial.count = counts[size];
            trial.form = variant % FORM_COUNT;
            trial.large = variant >= FORM_COUNT;
            trial.in_place = !trial.is_inter && (variant + size) % 2 == 1;
            trial.shared_memory = trial.count == long_count && variant % 4 < 2;
            choose_root();
            body();
        }
    }
    MPI_Type_free(&spaced_int);
}
