/* A server is a thread that answers a socket's clients, whatever the program is doing. */
#pragma once

#include <pthread.h>

struct server {
    int listener;                                            /* -1 unless it runs */
    void (*answer)(const struct server *server, int client); /* must not wait */
    pthread_t thread;
};

/* mpiexec hands out the segments of its worlds. A singleton has to hand out its own. */
extern struct server segment_server;

/* Call before connecting to another job. A failure shows when that job asks for the segment. */
void segment_server_start(void);

/* The first two members must be set. Stopping closes the listener. */
void server_start(struct server *server);
void server_stop(struct server *server);

/* For a forked child, which has no such thread. */
void server_close(struct server *server);
