/* The life of a datatype object, with its name. */
#include "lib/datatype/datatype.h"

#include "dtype/layout.h"
#include "impl/datatype.h"
#include "lib/datatype/recipe.h"
#include "lib/object/checks.h"

#include <stdio.h>
#include <stdlib.h>

int datatype_report(enum dtype_outcome outcome)
{
    switch (outcome) {
    case DTYPE_MADE:
        return MPI_SUCCESS;
    case DTYPE_NO_MEMORY:
        return fail(MPI_ERR_NO_MEM, "there is not enough memory for the datatype");
    case DTYPE_OVERFLOW:
        return fail(MPI_ERR_ARG, "the datatype's size or bounds would pass 2^62 bytes\n"
                                 "  Check its counts, strides and displacements.");
    default:
        return fail(MPI_ERR_TYPE, "datatypes of several blocks nest at most %d deep",
                    DTYPE_MAX_DEPTH);
    }
}

/* Releasing a recipe comes back here for its parts. They queue, so that the stack stays flat. */
static void destroy_datatype(struct object *object)
{
    static struct datatype *doomed;
    static bool is_draining;
    struct datatype *datatype = (struct datatype *)object;
    datatype->next_doomed = doomed;
    doomed = datatype;
    if (is_draining)
        return;

    is_draining = true;
    while (doomed) {
        datatype = doomed;
        doomed = datatype->next_doomed;
        dtype_release(datatype->type);
        recipe_release(datatype->recipe);
        free(datatype->name);
        free(datatype);
    }
    is_draining = false;
}

struct datatype *datatype_create(struct dtype *type, struct recipe *recipe)
{
    struct datatype *datatype = allocate(sizeof *datatype);
    *datatype = (struct datatype){.type = type, .recipe = recipe};
    object_init(&datatype->object, OBJECT_DATATYPE, destroy_datatype);
    return datatype;
}

struct datatype *datatype_clone(struct datatype *datatype)
{
    if (datatype->object.predefined)
        return datatype;
    datatype->recipe->references++;
    struct datatype *clone = datatype_create(dtype_retain(datatype->type), datatype->recipe);
    clone->committed = datatype->committed;
    return clone;
}

int impl_type_dup(struct datatype *oldtype, struct datatype **newtype)
{
    struct datatype *copy;
    struct construction construction = {MPI_COMBINER_DUP, .parts = &oldtype, .part_count = 1};
    int error = datatype_construct(construction, dtype_retain(oldtype->type), &copy);
    if (error)
        return error;
    copy->committed = oldtype->committed;
    error = attributes_copy(&oldtype->object, &copy->object);
    if (error)
        object_release(&copy->object);
    else
        *newtype = copy;
    return error;
}

int impl_type_commit(struct datatype **datatype)
{
    struct dtype *type = (*datatype)->type;
    if (!type->dense && !dtype_compile(type))
        return datatype_report(DTYPE_NO_MEMORY);
    (*datatype)->committed = true;
    return MPI_SUCCESS;
}

int impl_type_free(struct datatype **datatype)
{
    struct object *object = &(*datatype)->object;
    if (object->predefined)
        return fail(MPI_ERR_TYPE, "%s is predefined and cannot be freed",
                    (*datatype)->recipe ? "datatype" : (*datatype)->type->name);
    if ((*datatype)->is_freed)
        return fail(MPI_ERR_TYPE, "datatype was already freed");
    int error = attributes_delete_all(object);
    if (error)
        return error;
    /* Programs go on using a copy of the handle while another datatype keeps this one alive. */
    (*datatype)->is_freed = true;
    if (!tolerates_habits())
        object_retire_handle(object);
    object_release(object);
    *datatype = NULL;
    return MPI_SUCCESS;
}

int impl_type_set_name(struct datatype *datatype, const char *type_name)
{
    free(datatype->name);
    datatype->name = format_string("%.*s", object_name_length(type_name), type_name);
    return MPI_SUCCESS;
}

static const char *name_of(const struct datatype *datatype)
{
    if (!datatype)
        return "MPI_DATATYPE_NULL";
    if (datatype->name)
        return datatype->name;
    return datatype->recipe ? "" : datatype->type->name;
}

int impl_type_get_name(struct datatype *datatype, char *type_name, int *resultlen)
{
    *resultlen = snprintf(type_name, MPI_MAX_OBJECT_NAME, "%s", name_of(datatype));
    return MPI_SUCCESS;
}

int reject_uncommitted(const char *name)
{
    return fail(MPI_ERR_TYPE, "%s is not committed\n  Call MPI_Type_commit on it first.", name);
}

int reject_in_place(const char *name)
{
    return fail(MPI_ERR_BUFFER, "%s cannot be MPI_IN_PLACE here", name);
}
