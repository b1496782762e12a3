/* An order is what a reading or writing call asks for. It finds its position in one of four ways,
 * is carried out alone or with the other ranks, and is blocking, nonblocking or split. */
#pragma once

#include "lib/io/access.h"

enum positioning { AT_OFFSET, AT_OWN_POINTER, AT_SHARED_POINTER, IN_RANK_ORDER };
enum company { ALONE, TOGETHER };

struct order {
    enum io_direction direction;
    enum positioning positioning;
    enum company company;
    int64_t offset;
    const void *base;
    int64_t count;
    struct datatype *datatype;
};

int order_run(struct file *file, struct order order, MPI_Status *status);
int order_start(struct file *file, struct order order, struct request **request);

/* `form` is the middle of the call's name, such as "read_at_all". */
int order_begin_split(struct file *file, const char *form, struct order order);
int order_end_split(struct file *file, const char *form, MPI_Status *status);
