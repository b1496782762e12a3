#include "lib/fortran/callbacks.h"

#include "shm/base/base.h"

#include <stdlib.h>

typedef void query_procedure(MPI_Aint *state, MPI_Status *status, int *ierror);
typedef void free_procedure(MPI_Aint *state, int *ierror);
typedef void cancel_procedure(MPI_Aint *state, int *complete, int *ierror);

struct request_closure {
    query_procedure *query;
    free_procedure *release;
    cancel_procedure *cancel;
    MPI_Aint state;
    MPI_Aint *variable; /* where the state came from */
};

void *request_closure(fortran_procedure *query, fortran_procedure *release,
                      fortran_procedure *cancel, MPI_Aint *state)
{
    struct request_closure *closure = allocate(sizeof *closure);
    *closure = (struct request_closure){(query_procedure *)query, (free_procedure *)release,
                                        (cancel_procedure *)cancel, *state, state};
    return closure;
}

/* Programs expect to see what a callback assigns to its state. Otherwise their variable is left
 * alone, because it may have been a temporary. */
static void keep_state(struct request_closure *closure, MPI_Aint state)
{
    if (state != closure->state)
        *closure->variable = closure->state = state;
}

int query_trampoline(void *extra_state, MPI_Status *status)
{
    struct request_closure *closure = extra_state;
    int ierror = MPI_SUCCESS;
    MPI_Aint state = closure->state;
    closure->query(&state, status, &ierror);
    keep_state(closure, state);
    return ierror;
}

int free_trampoline(void *extra_state)
{
    struct request_closure *closure = extra_state;
    int ierror = MPI_SUCCESS;
    MPI_Aint state = closure->state;
    closure->release(&state, &ierror);
    keep_state(closure, state);
    free(closure);
    return ierror;
}

int cancel_trampoline(void *extra_state, int complete)
{
    struct request_closure *closure = extra_state;
    int ierror = MPI_SUCCESS;
    int logical = complete != 0;
    MPI_Aint state = closure->state;
    closure->cancel(&state, &logical, &ierror);
    keep_state(closure, state);
    return ierror;
}

/* `count` points to a default INTEGER or, in the large form, to an MPI_Count. */
typedef void conversion_procedure(void *userbuf, MPI_Fint *datatype, void *count, void *filebuf,
                                  MPI_Offset *position, MPI_Aint *state, int *ierror);
typedef void extent_procedure(MPI_Fint *datatype, MPI_Aint *extent, MPI_Aint *state, int *ierror);

struct datarep_closure {
    conversion_procedure *read, *write;
    extent_procedure *extent;
    MPI_Aint state;
};

void *datarep_closure(fortran_procedure *read, fortran_procedure *write, fortran_procedure *extent,
                      const MPI_Aint *state)
{
    struct datarep_closure *closure = allocate(sizeof *closure);
    *closure = (struct datarep_closure){(conversion_procedure *)read, (conversion_procedure *)write,
                                        (extent_procedure *)extent, *state};
    return closure;
}

#define DEFINE_CONVERSION(name, direction, count_type)                                             \
    int name(void *userbuf, MPI_Datatype datatype, count_type count, void *filebuf,                \
             MPI_Offset position, void *extra_state)                                               \
    {                                                                                              \
        struct datarep_closure *closure = extra_state;                                             \
        MPI_Fint handle = PMPI_Type_toint(datatype);                                               \
        int ierror = MPI_SUCCESS;                                                                  \
        closure->direction(userbuf, &handle, &count, filebuf, &position, &closure->state,          \
                           &ierror);                                                               \
        return ierror;                                                                             \
    }

DEFINE_CONVERSION(read_trampoline, read, int)
DEFINE_CONVERSION(write_trampoline, write, int)
DEFINE_CONVERSION(read_trampoline_c, read, MPI_Count)
DEFINE_CONVERSION(write_trampoline_c, write, MPI_Count)

int extent_trampoline(MPI_Datatype datatype, MPI_Aint *extent, void *extra_state)
{
    struct datarep_closure *closure = extra_state;
    MPI_Fint handle = PMPI_Type_toint(datatype);
    int ierror = MPI_SUCCESS;
    closure->extent(&handle, extent, &closure->state, &ierror);
    return ierror;
}
