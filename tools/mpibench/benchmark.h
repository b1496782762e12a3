/* What a benchmark is, and the list of them all. */
#pragma once

#include "support.h"

#include <mpi.h>

struct options;

enum form { BLOCKING, NONBLOCKING, PERSISTENT };

/* What its plots show. */
enum metric { TIME, BANDWIDTH, RATE };

/* One benchmark at one size, as one rank sees it. */
struct bench {
    const struct benchmark *benchmark;
    const struct options *options;
    MPI_Comm comm;
    int rank, size;
    int bytes; /* of one message or block */
    int seed;  /* differs from trial to trial, so that old data never passes for new */

    int operations; /* in one step */
    size_t send_bytes, receive_bytes;
    char *send, *receive; /* those of the current step */

    bool is_cold;
    int copies; /* of each buffer; a cold trial has no more steps than that */
    char *first_send, *first_receive;
    size_t send_stride, receive_stride; /* from step to step; 0 if warm */

    int64_t work; /* rounds of compute() between a collective's start and its wait */
};

static inline void use_buffers_of(struct bench *bench, int64_t step)
{
    bench->send = bench->first_send + (size_t)step * bench->send_stride;
    bench->receive = bench->first_receive + (size_t)step * bench->receive_stride;
}

_Noreturn void abort_for_wrong_data(const struct bench *bench);

/* The code that related benchmarks share. Only run() is timed. */
struct family {
    /* Sets `operations` and the sizes of the buffers, alike on all ranks. */
    void (*plan)(struct bench *bench);
    /* This and close() may be NULL. */
    void (*open)(struct bench *bench);
    /* Gets the current buffers ready for a trial. `receive` has just been cleared. */
    void (*fill)(struct bench *bench);
    void (*run)(struct bench *bench, int64_t steps);
    bool (*has_right_data)(struct bench *bench, int64_t steps);
    void (*close)(struct bench *bench);
    bool touches_its_data; /* in each step, so it cannot be cold */
};

struct benchmark {
    const char *name, *summary;
    const struct family *family;
    int unit; /* sizes are rounded up to a multiple of this, or of --type; 0 if it has none */
    enum metric metric;
    const void *detail; /* for the family */

    enum form form;
    bool is_uneven;
    const char *collective; /* the name of its blocking form, or NULL */
};

struct group {
    const char *name;
    const struct benchmark *benchmarks; /* ends with one that has no name */
    int fewest_ranks;
    bool is_optional; /* runs only when named */
};

extern const struct benchmark p2p_benchmarks[], datatype_benchmarks[], rma_benchmarks[];
extern const struct benchmark communicator_benchmarks[];
extern const struct benchmark neighbor_benchmarks[], redistribution_benchmarks[],
    irregular_benchmarks[];
const struct benchmark *collective_benchmarks(enum form form);
const struct benchmark *uneven_benchmarks(void);

/* Ends with one that has no name. */
const struct group *all_groups(void);

/* Ignores letter case. Returns NULL for an unknown name. */
const struct benchmark *find_benchmark(const char *name);

const struct group *group_of(const struct benchmark *benchmark);

/* Neighbouring ranks work in pairs, all at once, and the even one leads. */
static inline int partner_of(const struct bench *bench)
{
    return (bench->rank ^ 1) < bench->size ? bench->rank ^ 1 : MPI_PROC_NULL;
}

static inline bool leads_pair(const struct bench *bench)
{
    return bench->rank % 2 == 0 && partner_of(bench) != MPI_PROC_NULL;
}

static inline bool follows_in_pair(const struct bench *bench)
{
    return bench->rank % 2 == 1;
}
