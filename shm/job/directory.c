#include "shm/job/directory.h"

#include "shm/os/socket.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum { RETRY_MICROSECONDS = 1000 };

struct name {
    char text[64];
};

static struct name name_of(uint32_t uid, int fd, uint64_t id)
{
    struct name name;
    snprintf(name.text, sizeof name.text, DIRECTORY_FOLDER "%d/%" PRIx64, uid, fd, id);
    return name;
}

int directory_publish(struct segment *segment)
{
    return socket_listen(
        name_of(job_of(segment)->creator_uid, segment->fd, job_of(segment)->id).text);
}

/* A rank in a user namespace of its own knows its user by another number. */
int directory_connect(const struct job *job)
{
    int connection = socket_connect(name_of(job->creator_uid, job->creator_fd, job->id).text, NULL);
    if (connection >= 0)
        fcntl(connection, F_SETFL, 0);
    return connection;
}

static struct name segment_name_of(uint64_t job_id)
{
    struct name name;
    snprintf(name.text, sizeof name.text, "segment/%016" PRIx64, job_id);
    return name;
}

int directory_offer_segment(uint64_t job_id)
{
    return socket_listen(segment_name_of(job_id).text);
}

struct job *directory_fetch_segment(struct segment *segment, uint64_t job_id)
{
    int server;
    /* All ranks of a large job may ask at once, and overfill the listener's queue. */
    while ((server = socket_connect(segment_name_of(job_id).text, NULL)) < 0 && errno == EAGAIN)
        sleep_microseconds(RETRY_MICROSECONDS);
    if (server < 0)
        return NULL;
    int fd = socket_receive_descriptor(server);
    close(server);
    return fd < 0 ? NULL : job_take(segment, fd, job_id);
}
