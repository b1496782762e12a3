/* The datatypes and operations that collectives can be timed with, and data to check them by. */
#pragma once

#include "benchmark.h"

enum number_kind { INTEGER = 1, REAL = 2, COMPLEX = 4 };

struct element {
    const char *name;
    int bytes;
    enum number_kind kind;
    MPI_Datatype type, pair_type; /* the latter with an int, or MPI_DATATYPE_NULL */
    void (*store)(void *place, int value);
    bool (*holds)(const void *place, int value);
    MPI_User_function *add;
};

struct operation {
    const char *name;
    int kinds; /* of the elements that it takes */
    MPI_Op op; /* MPI_OP_NULL for the user-defined one */
    int (*apply)(int first, int second);
};

/* These ignore letter case, and refuse an unknown name. */
const struct element *find_element(const char *name);
const struct operation *find_operation(const char *name);

/* What a reduction works on. */
struct reduction {
    const struct element *element;
    const struct operation *operation;
};

bool reduction_is_allowed(struct reduction reduction);
MPI_Datatype reduction_type(struct reduction reduction);
int reduction_extent(struct reduction reduction);

/* Gives this rank's vector. Its numbers are so small that any order of combining is exact. */
void reduction_fill(struct reduction reduction, const struct bench *bench, char *data, int count);

/* Whether `data` holds the result over the lowest `ranks` ranks, from the element `first` on. */
bool reduction_is_in(struct reduction reduction, const struct bench *bench, int ranks, int first,
                     const char *data, int count);
