/* A recipe remembers a constructor's arguments, for MPI_Type_get_contents. */
#pragma once

#include "lib/datatype/datatype.h"

enum section { INTEGERS, ADDRESSES, LARGE_COUNTS, SECTION_COUNT };

struct argument {
    enum section section;
    struct numbers values;
    int64_t count;
};

/* The section of an argument that is an MPI_Count in the large form of the current call. */
enum section unless_large(enum section section);

#define SCALAR(variable) ((struct numbers){&(variable), sizeof(variable)})
#define INT_ARRAY(array) ((struct numbers){(array), sizeof(int)})

struct construction {
    int combiner;
    const struct argument *arguments;
    size_t argument_count;
    struct datatype *const *parts;
    int64_t part_count;
};

struct recipe {
    int64_t references;
    int combiner;
    int64_t lengths[SECTION_COUNT];
    struct datatype **parts; /* counted */
    int64_t part_count;
    int64_t numbers[]; /* section after section */
};

/* Makes the datatype of `type`, and takes over a reference to that even if it fails. */
int datatype_construct(struct construction construction, struct dtype *type,
                       struct datatype **datatype);

void recipe_release(struct recipe *recipe);
