#include "shm/job/lending.h"

#include "shm/os/socket.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

enum { RETRY_MICROSECONDS = 1000 };

struct name {
    char text[sizeof "segment/0123456789abcdef"];
};

static struct name name_of(uint64_t job_id)
{
    struct name name;
    snprintf(name.text, sizeof name.text, "segment/%016" PRIx64, job_id);
    return name;
}

int lending_listen(uint64_t job_id)
{
    return socket_listen(name_of(job_id).text);
}

struct job *lending_borrow(struct segment *segment, uint64_t job_id)
{
    int lender;
    /* All ranks of a large job may ask at once, and overfill the listener's queue. */
    while ((lender = socket_connect(name_of(job_id).text, NULL)) < 0 && errno == EAGAIN)
        sleep_microseconds(RETRY_MICROSECONDS);
    if (lender < 0)
        return NULL;
    int fd = socket_receive_descriptor(lender);
    close(lender);
    return fd < 0 ? NULL : job_take(segment, fd, job_id);
}
