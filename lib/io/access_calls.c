/* The reading and writing calls, each of which only names its form. */
#include "impl/io.h"

#include "lib/io/order.h"

/* Inside a call, whose parameters give the buffer. */
#define ORDER(direction, positioning, company, offset)                                             \
    ((struct order){DIRECTION_##direction, positioning, company, offset, buf, count, datatype})

int impl_file_read(struct file *fh, void *buf, int64_t count, struct datatype *datatype,
                   MPI_Status *status)
{
    return order_run(fh, ORDER(READ, AT_OWN_POINTER, ALONE, 0), status);
}

int impl_file_iread(struct file *fh, void *buf, int64_t count, struct datatype *datatype,
                    struct request **request)
{
    return order_start(fh, ORDER(READ, AT_OWN_POINTER, ALONE, 0), request);
}

int impl_file_read_all(struct file *fh, void *buf, int64_t count, struct datatype *datatype,
                       MPI_Status *status)
{
    return order_run(fh, ORDER(READ, AT_OWN_POINTER, TOGETHER, 0), status);
}

int impl_file_iread_all(struct file *fh, void *buf, int64_t count, struct datatype *datatype,
                        struct request **request)
{
    return order_start(fh, ORDER(READ, AT_OWN_POINTER, TOGETHER, 0), request);
}

int impl_file_read_all_begin(struct file *fh, void *buf, int64_t count, struct datatype *datatype)
{
    return order_begin_split(fh, "read_all", ORDER(READ, AT_OWN_POINTER, TOGETHER, 0));
}

int impl_file_read_all_end(struct file *fh, void *buf, MPI_Status *status)
{
    return order_end_split(fh, "read_all", buf, status);
}

int impl_file_read_at(struct file *fh, MPI_Offset offset, void *buf, int64_t count,
                      struct datatype *datatype, MPI_Status *status)
{
    return order_run(fh, ORDER(READ, AT_OFFSET, ALONE, offset), status);
}

int impl_file_iread_at(struct file *fh, MPI_Offset offset, void *buf, int64_t count,
                       struct datatype *datatype, struct request **request)
{
    return order_start(fh, ORDER(READ, AT_OFFSET, ALONE, offset), request);
}

int impl_file_read_at_all(struct file *fh, MPI_Offset offset, void *buf, int64_t count,
                          struct datatype *datatype, MPI_Status *status)
{
    return order_run(fh, ORDER(READ, AT_OFFSET, TOGETHER, offset), status);
}

int impl_file_iread_at_all(struct file *fh, MPI_Offset offset, void *buf, int64_t count,
                           struct datatype *datatype, struct request **request)
{
    return order_start(fh, ORDER(READ, AT_OFFSET, TOGETHER, offset), request);
}

int impl_file_read_at_all_begin(struct file *fh, MPI_Offset offset, void *buf, int64_t count,
                                struct datatype *datatype)
{
    return order_begin_split(fh, "read_at_all", ORDER(READ, AT_OFFSET, TOGETHER, offset));
}

int impl_file_read_at_all_end(struct file *fh, void *buf, MPI_Status *status)
{
    return order_end_split(fh, "read_at_all", buf, status);
}

int impl_file_read_ordered(struct file *fh, void *buf, int64_t count, struct datatype *datatype,
                           MPI_Status *status)
{
    return order_run(fh, ORDER(READ, IN_RANK_ORDER, TOGETHER, 0), status);
}

int impl_file_read_ordered_begin(struct file *fh, void *buf, int64_t count,
                                 struct datatype *datatype)
{
    return order_begin_split(fh, "read_ordered", ORDER(READ, IN_RANK_ORDER, TOGETHER, 0));
}

int impl_file_read_ordered_end(struct file *fh, void *buf, MPI_Status *status)
{
    return order_end_split(fh, "read_ordered", buf, status);
}

int impl_file_read_shared(struct file *fh, void *buf, int64_t count, struct datatype *datatype,
                          MPI_Status *status)
{
    return order_run(fh, ORDER(READ, AT_SHARED_POINTER, ALONE, 0), status);
}

int impl_file_iread_shared(struct file *fh, void *buf, int64_t count, struct datatype *datatype,
                           struct request **request)
{
    return order_start(fh, ORDER(READ, AT_SHARED_POINTER, ALONE, 0), request);
}

int impl_file_write(struct file *fh, const void *buf, int64_t count, struct datatype *datatype,
                    MPI_Status *status)
{
    return order_run(fh, ORDER(WRITE, AT_OWN_POINTER, ALONE, 0), status);
}

int impl_file_iwrite(struct file *fh, const void *buf, int64_t count, struct datatype *datatype,
                     struct request **request)
{
    return order_start(fh, ORDER(WRITE, AT_OWN_POINTER, ALONE, 0), request);
}

int impl_file_write_all(struct file *fh, const void *buf, int64_t count, struct datatype *datatype,
                        MPI_Status *status)
{
    return order_run(fh, ORDER(WRITE, AT_OWN_POINTER, TOGETHER, 0), status);
}

int impl_file_iwrite_all(struct file *fh, const void *buf, int64_t count, struct datatype *datatype,
                         struct request **request)
{
    return order_start(fh, ORDER(WRITE, AT_OWN_POINTER, TOGETHER, 0), request);
}

int impl_file_write_all_begin(struct file *fh, const void *buf, int64_t count,
                              struct datatype *datatype)
{
    return order_begin_split(fh, "write_all", ORDER(WRITE, AT_OWN_POINTER, TOGETHER, 0));
}

int impl_file_write_all_end(struct file *fh, const void *buf, MPI_Status *status)
{
    return order_end_split(fh, "write_all", buf, status);
}

int impl_file_write_at(struct file *fh, MPI_Offset offset, const void *buf, int64_t count,
                       struct datatype *datatype, MPI_Status *status)
{
    return order_run(fh, ORDER(WRITE, AT_OFFSET, ALONE, offset), status);
}

int impl_file_iwrite_at(struct file *fh, MPI_Offset offset, const void *buf, int64_t count,
                        struct datatype *datatype, struct request **request)
{
    return order_start(fh, ORDER(WRITE, AT_OFFSET, ALONE, offset), request);
}

int impl_file_write_at_all(struct file *fh, MPI_Offset offset, const void *buf, int64_t count,
                           struct datatype *datatype, MPI_Status *status)
{
    return order_run(fh, ORDER(WRITE, AT_OFFSET, TOGETHER, offset), status);
}

int impl_file_iwrite_at_all(struct file *fh, MPI_Offset offset, const void *buf, int64_t count,
                            struct datatype *datatype, struct request **request)
{
    return order_start(fh, ORDER(WRITE, AT_OFFSET, TOGETHER, offset), request);
}

int impl_file_write_at_all_begin(struct file *fh, MPI_Offset offset, const void *buf, int64_t count,
                                 struct datatype *datatype)
{
    return order_begin_split(fh, "write_at_all", ORDER(WRITE, AT_OFFSET, TOGETHER, offset));
}

int impl_file_write_at_all_end(struct file *fh, const void *buf, MPI_Status *status)
{
    return order_end_split(fh, "write_at_all", buf, status);
}

int impl_file_write_ordered(struct file *fh, const void *buf, int64_t count,
                            struct datatype *datatype, MPI_Status *status)
{
    return order_run(fh, ORDER(WRITE, IN_RANK_ORDER, TOGETHER, 0), status);
}

int impl_file_write_ordered_begin(struct file *fh, const void *buf, int64_t count,
                                  struct datatype *datatype)
{
    return order_begin_split(fh, "write_ordered", ORDER(WRITE, IN_RANK_ORDER, TOGETHER, 0));
}

int impl_file_write_ordered_end(struct file *fh, const void *buf, MPI_Status *status)
{
    return order_end_split(fh, "write_ordered", buf, status);
}

int impl_file_write_shared(struct file *fh, const void *buf, int64_t count,
                           struct datatype *datatype, MPI_Status *status)
{
    return order_run(fh, ORDER(WRITE, AT_SHARED_POINTER, ALONE, 0), status);
}

int impl_file_iwrite_shared(struct file *fh, const void *buf, int64_t count,
                            struct datatype *datatype, struct request **request)
{
    return order_start(fh, ORDER(WRITE, AT_SHARED_POINTER, ALONE, 0), request);
}
