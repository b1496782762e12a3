/* Sockets between the processes of one user, with abstract names, which leave no file.
 *
 * Anyone may bind or connect to such a name, so both sides ask the kernel who the other is.
 * The first three functions return a nonblocking descriptor, or -1 with errno set, and never wait.
 */
#pragma once

/* The kernel lists the socket as "@ringmpi/" and then `name`. */
int socket_listen(const char *name);

/* Sets *pid, unless it is NULL, to the listener's, or to 0 if this namespace does not show it. */
int socket_connect(const char *name, int *pid);

/* Turns away other users. */
int socket_accept(int listener);

/* The receiver waits, and returns its copy of the descriptor, or -1 with errno set. */
void socket_send_descriptor(int connection, int fd);
int socket_receive_descriptor(int connection);
