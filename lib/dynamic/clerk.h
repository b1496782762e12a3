/* A clerk is a thread that answers a socket's clients, whatever the program is doing. */
#pragma once

#include <pthread.h>

struct clerk {
    int listener;
    void (*answer)(const struct clerk *clerk, int client); /* must not wait */
    pthread_t thread;
};

/* The first two members must be set. Stopping closes the listener. */
void clerk_start(struct clerk *clerk);
void clerk_stop(struct clerk *clerk);
