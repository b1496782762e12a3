/* Attribute keys, and how values pass to and from their callbacks. */
#pragma once

#include "lib/attribute/attribute.h"

enum language {
    LANGUAGE_C,
    LANGUAGE_FORTRAN,     /* values and extra state are INTEGER(KIND=MPI_ADDRESS_KIND) */
    LANGUAGE_FORTRAN_INT, /* they are default INTEGERs, as in MPI_ATTR_PUT */
};

/* Of the current call. Fortran passes its integers cast to pointers. */
enum language caller_language(void);

struct keyval {
    int number;
    int64_t references; /* the user's, and one for each attribute */
    bool freed;
    enum object_kind serves;
    enum language language;
    any_function *copy, *delete;
    void *extra_state;
};

/* A value remembers the language that set it, which decides what other languages see. */
struct attribute_value {
    enum language language;
    MPI_Aint wide; /* the pointer, or the integer */
    int narrow;    /* the same, where it is a default INTEGER */
};

struct attribute_value value_from(enum language language, MPI_Aint value);

/* C sees a pointer as it is, and an integer from Fortran by its address. */
void *value_for_c(struct attribute_value *value);

/* Fails unless `number` is a key that the user made for this kind of object. */
int keyval_find(int number, enum object_kind serves, struct keyval **keyval);
void keyval_release(struct keyval *keyval);

/* These run the callbacks. The first sets *keep if the copy is to have the attribute. */
int keyval_copy_value(const struct keyval *keyval, struct object *owner,
                      struct attribute_value *value, struct attribute_value *copy, bool *keep);
int keyval_delete_value(const struct keyval *keyval, struct object *owner,
                        struct attribute_value *value);
