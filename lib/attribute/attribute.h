/* Attributes, which users cache on communicators, datatypes and windows.
 *
 * These are the bodies of the MPI calls. Callbacks run without the library's lock, and get the
 * owner's handle, so retire that afterwards. */
#pragma once

#include "lib/object/impl.h"

int keyval_create(enum object_kind serves, any_function *copy, any_function *delete, int *keyval,
                  void *extra_state);
int keyval_free(enum object_kind serves, int *keyval);

int attribute_set(struct object *owner, int keyval, void *value);
int attribute_get(struct object *owner, int keyval, void *attribute_val, int *flag);
int attribute_delete(struct object *owner, int keyval);

/* Answers a get for a predefined key. For an integer, C gets its address and Fortran its value. */
int attribute_give(void *for_c, MPI_Aint for_fortran, void *attribute_val, int *flag);

/* Runs the copy callbacks. After a failure the copy has no attributes. */
int attributes_copy(struct object *owner, struct object *copy);

/* Runs the delete callbacks, newest first, up to the first that fails. */
int attributes_delete_all(struct object *owner);
