/* Sockets between the processes of one user, with abstract names, which leave no file.
 *
 * Anyone may bind or connect to such a name, so both sides ask the kernel who the other is. Each
 * function returns a nonblocking descriptor, or -1 with errno set. None waits. */
#pragma once

/* The kernel lists the socket as "@ringmpi/UID/" and then `name`. */
int socket_listen(const char *name);

/* Sets *pid, unless it is NULL, to the listener's. */
int socket_connect(const char *name, int *pid);

/* Turns away other users. */
int socket_accept(int listener);
