#include "lib/attribute/keyval.h"

#include "shm/base/numbering.h"

#include <stdlib.h>

/* Above the standard ABI's predefined keys, and far below MPICH's. */
enum { FIRST_KEYVAL = 1024 };

static struct numbering keyvals;

int keyval_create(enum object_kind serves, any_function *copy, any_function *delete, int *keyval,
                  void *extra_state)
{
    struct keyval *created = allocate(sizeof *created);
    *keyval = FIRST_KEYVAL + numbering_add(&keyvals, created);
    *created = (struct keyval){
        .number = *keyval,
        .references = 1,
        .serves = serves,
        .language = caller_language(),
        .copy = copy,
        .delete = delete,
        .extra_state = extra_state,
    };
    return MPI_SUCCESS;
}

static const char *plural_of(enum object_kind kind)
{
    if (kind == OBJECT_COMM)
        return "communicators";
    return kind == OBJECT_WIN ? "windows" : "datatypes";
}

int keyval_find(int number, enum object_kind serves, struct keyval **keyval)
{
    *keyval = numbering_find(&keyvals, (int64_t)number - FIRST_KEYVAL);
    if (number == MPI_KEYVAL_INVALID)
        return fail(MPI_ERR_KEYVAL, "the key is MPI_KEYVAL_INVALID");
    if (!*keyval)
        return fail(MPI_ERR_KEYVAL, "the key %d is predefined, was freed or was never created",
                    number);
    if ((*keyval)->serves != serves)
        return fail(MPI_ERR_KEYVAL, "the key was created for %s, not for %s",
                    plural_of((*keyval)->serves), plural_of(serves));
    return MPI_SUCCESS;
}

void keyval_release(struct keyval *keyval)
{
    if (--keyval->references > 0)
        return;
    numbering_remove(&keyvals, keyval->number - FIRST_KEYVAL);
    free(keyval);
}

int keyval_free(enum object_kind serves, int *keyval)
{
    struct keyval *found;
    int error = keyval_find(*keyval, serves, &found);
    if (error)
        return error;
    if (!found->freed) {
        found->freed = true;
        keyval_release(found);
    }
    *keyval = MPI_KEYVAL_INVALID;
    return MPI_SUCCESS;
}
