/* Sockets between the processes of one user, with abstract names, which leave no file.
 *
 * Anyone may bind or connect to such a name, so both sides ask the kernel who the other is.
 * The first three functions return a nonblocking descriptor, or -1 with errno set, and never wait.
 */
#pragma once

#include <stdbool.h>

/* /proc/net/unix lists a socket as "@", this and its name. */
#define SOCKET_PREFIX "ringmpi/"

int socket_listen(const char *name);

/* Sets *pid, unless it is NULL, to the listener's, or to 0 if this namespace does not show it. */
int socket_connect(const char *name, int *pid);

/* Turns away other users. */
int socket_accept(int listener);

/* Two blocking ends with no name, which exec closes. Returns false with errno set. */
bool socket_pair(int ends[2]);

/* Has this process sent `signal` when the other side closes, or writes. */
void socket_signal_on_close(int connection, int signal);

/* The receiver waits, and returns its copy of the descriptor, or -1 with errno set. */
void socket_send_descriptor(int connection, int fd);
int socket_receive_descriptor(int connection);
