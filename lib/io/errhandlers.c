/* The error handlers of files. MPI_FILE_NULL has one too, which new files inherit. */
#include "impl/io.h"

#include "lib/errors/errhandler.h"
#include "lib/io/file.h"

static struct object *subject_of(struct file *file)
{
    return file ? &file->object : &file_defaults;
}

int impl_file_create_errhandler(MPI_File_errhandler_function *file_errhandler_fn,
                                struct errhandler **errhandler)
{
    return errhandler_create(OBJECT_FILE, (any_function *)file_errhandler_fn, errhandler);
}

int impl_file_set_errhandler(struct file *file, struct errhandler *errhandler)
{
    return errhandler_set(subject_of(file), errhandler);
}

int impl_file_get_errhandler(struct file *file, struct errhandler **errhandler)
{
    return errhandler_get(subject_of(file), errhandler);
}

int impl_file_call_errhandler(struct file *fh, int errorcode)
{
    return errhandler_call(subject_of(fh), errorcode);
}
