/* Waiting on sockets and talking through them, while messages keep moving. */
#pragma once

#include "lib/construct/bridge.h"

enum { NO_TIME_LIMIT = -1 };

/* Waits for poll()'s `events` or a hang-up. Returns false if the time ran out. */
bool stream_await(int fd, short events, int milliseconds);

/* These move exactly `bytes`, or return false with errno set. */
bool stream_write(int fd, const void *data, size_t bytes);
bool stream_read(int fd, void *data, size_t bytes);

/* As comm_bridge(), where the leaders share the socket `fd`. Sets *is_intact, unless it is NULL, to
 * whether the socket did its part, so that nothing is left in it. */
int stream_bridge_groups(struct comm *local, int leader, int fd, int error_class,
                         struct comm **intercomm, bool *is_intact);
