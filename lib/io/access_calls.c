/* The reading and writing calls, each of which only names its form. */
#include "impl/io.h"

#include "lib/io/order.h"

/* The parameters that give the data, and the order that is made of them. */
#define DATA_TO_READ void *buf, int64_t count, struct datatype *datatype
#define DATA_TO_WRITE const DATA_TO_READ
#define ORDER(direction, positioning, company, offset)                                             \
    ((struct order){DIRECTION_##direction, positioning, company, offset, buf, count, datatype})

/* These define impl_file_NAME(), or for a split form its _begin() and _end(). */
#define BLOCKING(name, direction, positioning, company)                                            \
    int impl_file_##name(struct file *fh, DATA_TO_##direction, MPI_Status *status)                 \
    {                                                                                              \
        return order_run(fh, ORDER(direction, positioning, company, 0), status);                   \
    }
#define BLOCKING_AT(name, direction, company)                                                      \
    int impl_file_##name(struct file *fh, MPI_Offset offset, DATA_TO_##direction,                  \
                         MPI_Status *status)                                                       \
    {                                                                                              \
        return order_run(fh, ORDER(direction, AT_OFFSET, company, offset), status);                \
    }
#define NONBLOCKING(name, direction, positioning, company)                                         \
    int impl_file_##name(struct file *fh, DATA_TO_##direction, struct request **request)           \
    {                                                                                              \
        return order_start(fh, ORDER(direction, positioning, company, 0), request);                \
    }
#define NONBLOCKING_AT(name, direction, company)                                                   \
    int impl_file_##name(struct file *fh, MPI_Offset offset, DATA_TO_##direction,                  \
                         struct request **request)                                                 \
    {                                                                                              \
        return order_start(fh, ORDER(direction, AT_OFFSET, company, offset), request);             \
    }
#define SPLIT_END(name)                                                                            \
    int impl_file_##name##_end(struct file *fh, MPI_Status *status)                                \
    {                                                                                              \
        return order_end_split(fh, #name, status);                                                 \
    }
#define SPLIT(name, direction, positioning)                                                        \
    SPLIT_END(name)                                                                                \
    int impl_file_##name##_begin(struct file *fh, DATA_TO_##direction)                             \
    {                                                                                              \
        return order_begin_split(fh, #name, ORDER(direction, positioning, TOGETHER, 0));           \
    }
#define SPLIT_AT(name, direction)                                                                  \
    SPLIT_END(name)                                                                                \
    int impl_file_##name##_begin(struct file *fh, MPI_Offset offset, DATA_TO_##direction)          \
    {                                                                                              \
        return order_begin_split(fh, #name, ORDER(direction, AT_OFFSET, TOGETHER, offset));        \
    }

BLOCKING(read, READ, AT_OWN_POINTER, ALONE)
BLOCKING(read_all, READ, AT_OWN_POINTER, TOGETHER)
BLOCKING(read_shared, READ, AT_SHARED_POINTER, ALONE)
BLOCKING(read_ordered, READ, IN_RANK_ORDER, TOGETHER)
BLOCKING_AT(read_at, READ, ALONE)
BLOCKING_AT(read_at_all, READ, TOGETHER)
NONBLOCKING(iread, READ, AT_OWN_POINTER, ALONE)
NONBLOCKING(iread_all, READ, AT_OWN_POINTER, TOGETHER)
NONBLOCKING(iread_shared, READ, AT_SHARED_POINTER, ALONE)
NONBLOCKING_AT(iread_at, READ, ALONE)
NONBLOCKING_AT(iread_at_all, READ, TOGETHER)
SPLIT(read_all, READ, AT_OWN_POINTER)
SPLIT(read_ordered, READ, IN_RANK_ORDER)
SPLIT_AT(read_at_all, READ)

BLOCKING(write, WRITE, AT_OWN_POINTER, ALONE)
BLOCKING(write_all, WRITE, AT_OWN_POINTER, TOGETHER)
BLOCKING(write_shared, WRITE, AT_SHARED_POINTER, ALONE)
BLOCKING(write_ordered, WRITE, IN_RANK_ORDER, TOGETHER)
BLOCKING_AT(write_at, WRITE, ALONE)
BLOCKING_AT(write_at_all, WRITE, TOGETHER)
NONBLOCKING(iwrite, WRITE, AT_OWN_POINTER, ALONE)
NONBLOCKING(iwrite_all, WRITE, AT_OWN_POINTER, TOGETHER)
NONBLOCKING(iwrite_shared, WRITE, AT_SHARED_POINTER, ALONE)
NONBLOCKING_AT(iwrite_at, WRITE, ALONE)
NONBLOCKING_AT(iwrite_at_all, WRITE, TOGETHER)
SPLIT(write_all, WRITE, AT_OWN_POINTER)
SPLIT(write_ordered, WRITE, IN_RANK_ORDER)
SPLIT_AT(write_at_all, WRITE)
