#include "lib/attribute/keyval.h"

#include <stdlib.h>

/* Above the standard ABI's predefined keys, and far below MPICH's. */
enum { FIRST_KEYVAL = 1024 };

static struct keyval **keyvals;
static int keyval_count;
static int first_vacancy; /* no index below it is free */

int keyval_create(enum object_kind serves, any_function *copy, any_function *delete, int *keyval,
                  void *extra_state)
{
    while (first_vacancy < keyval_count && keyvals[first_vacancy])
        first_vacancy++;
    if (first_vacancy == keyval_count)
        keyvals = reallocate(keyvals, (size_t)++keyval_count * sizeof *keyvals);
    *keyval = FIRST_KEYVAL + first_vacancy;
    keyvals[first_vacancy] = allocate(sizeof(struct keyval));
    *keyvals[first_vacancy] = (struct keyval){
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
    bool in_range = number >= FIRST_KEYVAL && number - FIRST_KEYVAL < keyval_count;
    *keyval = in_range ? keyvals[number - FIRST_KEYVAL] : NULL;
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
    int index = keyval->number - FIRST_KEYVAL;
    keyvals[index] = NULL;
    first_vacancy = (int)min64(first_vacancy, index);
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
