/* How to call each collective, and what it should deliver. */
#pragma once

#include "benchmark.h"
#include "results.h"

/* Open MPI 5 has them though it calls itself MPI 3.1. */
#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
#define HAS_PERSISTENT_COLLECTIVES 1
#else
#define HAS_PERSISTENT_COLLECTIVES 0
#endif

/* The arguments of any collective. Blocks lie in a row, in the v and w forms too. */
struct call {
    enum form form;
    char *send, *receive;
    int count;
    MPI_Datatype type;
    MPI_Op op;
    int *counts, *starts, *byte_starts;
    MPI_Aint *wide_starts;
    MPI_Datatype *types;
    int rank, root;
    MPI_Comm comm;
    MPI_Request *request;
};

/* Whose data a rank gets. */
enum origin { NOBODY, THE_ROOT, EVERYONE, NEIGHBORS, SUM_OF_ALL, SUM_UP_TO_ME, SUM_BELOW_ME };

struct collective {
    const char *name;
    void (*call)(const struct call *call);
    enum origin origin;
    bool is_personal; /* each receiver gets a block of its own */
    bool only_root_receives;
    bool takes_uneven_blocks;
};

/* Ends with one that has no name. */
extern const struct collective collectives[];

/* The bytes of one element of a collective benchmark; 0 for a barrier. */
int collective_unit(const struct options *options, const struct benchmark *benchmark);

/* Fills in the datatype and the operation. */
void collective_describe(const struct bench *bench, struct result *result);
