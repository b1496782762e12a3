/* Calls copy and delete callbacks in the convention of their language. */
#include "lib/attribute/keyval.h"
#include "lib/errors/codes.h"
#include "lib/object/call.h"
#include "lib/object/lock.h"

#include <string.h>

/* Fortran passes everything by reference, and the width of values and state varies. */
typedef void fortran_copy(MPI_Fint *handle, MPI_Fint *keyval, void *extra_state, void *value_in,
                          void *value_out, MPI_Fint *flag, MPI_Fint *ierror);
typedef void fortran_delete(MPI_Fint *handle, MPI_Fint *keyval, void *value, void *extra_state,
                            MPI_Fint *ierror);

/* The calls of MPI 1 are those whose table entries have an int_attribute or an int_state. */
enum language caller_language(void)
{
    if (!call_is_from_fortran())
        return LANGUAGE_C;
    for (int i = 0; i < current_call->procedure->parameter_count; i++)
        if (strstr(current_call->procedure->parameters[i].kind, "int_"))
            return LANGUAGE_FORTRAN_INT;
    return LANGUAGE_FORTRAN;
}

struct attribute_value value_from(enum language language, MPI_Aint value)
{
    MPI_Aint wide = language == LANGUAGE_FORTRAN_INT ? (int)value : value;
    return (struct attribute_value){language, wide, (int)value};
}

static void *integer_in(struct attribute_value *value, enum language language)
{
    return language == LANGUAGE_FORTRAN_INT ? (void *)&value->narrow : &value->wide;
}

void *value_for_c(struct attribute_value *value)
{
    return value->language == LANGUAGE_C ? (void *)value->wide : integer_in(value, value->language);
}

static int copy_in_c(const struct keyval *keyval, intptr_t handle, struct attribute_value *value,
                     struct attribute_value *copy, int *flag)
{
    void *in = value_for_c(value);
    void *out = NULL;
    int code;
    if (keyval->serves == OBJECT_COMM)
        code = ((MPI_Comm_copy_attr_function *)keyval->copy)((MPI_Comm)handle, keyval->number,
                                                             keyval->extra_state, in, &out, flag);
    else
        code = ((MPI_Type_copy_attr_function *)keyval->copy)((MPI_Datatype)handle, keyval->number,
                                                             keyval->extra_state, in, &out, flag);
    *copy = out == in ? *value : value_from(LANGUAGE_C, (MPI_Aint)out);
    return code;
}

static int copy_in_fortran(const struct keyval *keyval, MPI_Fint handle,
                           struct attribute_value value, struct attribute_value *copy, int *flag)
{
    enum language language = keyval->language;
    struct attribute_value state = value_from(language, (MPI_Aint)keyval->extra_state);
    struct attribute_value out = {0};
    MPI_Fint number = keyval->number;
    MPI_Fint code = MPI_SUCCESS;
    ((fortran_copy *)keyval->copy)(&handle, &number, integer_in(&state, language),
                                   integer_in(&value, language), integer_in(&out, language), flag,
                                   &code);
    *copy = value_from(language, language == LANGUAGE_FORTRAN_INT ? out.narrow : out.wide);
    return code;
}

int keyval_copy_value(const struct keyval *keyval, struct object *owner,
                      struct attribute_value *value, struct attribute_value *copy, bool *keep)
{
    *copy = *value;
    *keep = keyval->copy == (any_function *)MPI_COMM_DUP_FN;
    if (*keep || !keyval->copy)
        return MPI_SUCCESS;

    uint32_t handle = object_handle(owner);
    int flag = false;
    int depth = lock_suspend();
    int code =
        keyval->language == LANGUAGE_C
            ? copy_in_c(keyval, handle_for_c(handle), value, copy, &flag)
            : copy_in_fortran(keyval, handle_for_fortran(owner->kind, handle), *value, copy, &flag);
    lock_resume(depth);
    *keep = flag && code == MPI_SUCCESS;
    return error_from_callback(code, "attribute's copy");
}

static int delete_in_c(const struct keyval *keyval, intptr_t handle, void *value)
{
    any_function *function = keyval->delete;
    if (keyval->serves == OBJECT_COMM)
        return ((MPI_Comm_delete_attr_function *)function)((MPI_Comm)handle, keyval->number, value,
                                                           keyval->extra_state);
    if (keyval->serves == OBJECT_WIN)
        return ((MPI_Win_delete_attr_function *)function)((MPI_Win)handle, keyval->number, value,
                                                          keyval->extra_state);
    return ((MPI_Type_delete_attr_function *)function)((MPI_Datatype)handle, keyval->number, value,
                                                       keyval->extra_state);
}

static int delete_in_fortran(const struct keyval *keyval, MPI_Fint handle,
                             struct attribute_value value)
{
    enum language language = keyval->language;
    struct attribute_value state = value_from(language, (MPI_Aint)keyval->extra_state);
    MPI_Fint number = keyval->number;
    MPI_Fint code = MPI_SUCCESS;
    ((fortran_delete *)keyval->delete)(&handle, &number, integer_in(&value, language),
                                       integer_in(&state, language), &code);
    return code;
}

int keyval_delete_value(const struct keyval *keyval, struct object *owner,
                        struct attribute_value *value)
{
    if (!keyval->delete)
        return MPI_SUCCESS;
    uint32_t handle = object_handle(owner);
    int depth = lock_suspend();
    int code = keyval->language == LANGUAGE_C
                   ? delete_in_c(keyval, handle_for_c(handle), value_for_c(value))
                   : delete_in_fortran(keyval, handle_for_fortran(owner->kind, handle), *value);
    lock_resume(depth);
    return error_from_callback(code, "attribute's delete");
}
