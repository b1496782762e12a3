/* A communicator's virtual topology, as this process sees it. It never changes. */
#pragma once

#include "lib/object/impl.h"

/* In the order of the neighbourhood collectives. A rank may repeat, or be MPI_PROC_NULL. */
struct neighbours {
    int count;
    int *ranks;
    int *weights; /* NULL unless this is a weighted distributed graph */
};

struct topology {
    int64_t references; /* duplicates of a communicator share it */
    int kind;           /* MPI_CART, MPI_GRAPH or MPI_DIST_GRAPH */

    /* In a Cartesian grid both lists have the lower and then the upper neighbour in each
     * dimension, so what is sent as block i arrives as block i ^ 1. */
    struct neighbours in, out;

    struct {
        int ndims;
        int *dims, *periods;
    } cart;

    struct {
        int *index, *edges; /* as in MPI_Graph_create, with a node for each rank */
    } graph;
};

struct topology *topology_create(int kind);

/* These accept NULL. */
struct topology *topology_retain(struct topology *topology);
void topology_release(struct topology *topology);
