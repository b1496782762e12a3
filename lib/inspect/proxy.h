/* Stands between the program's sends and receives and the protocols.
 *
 * Each transfer of the program's gets a proxy that does the real work. That way a send can carry a
 * note and wait for its receive, a receive can be held back, and both are seen to end. */
#pragma once

#include "lib/inspect/sites.h"
#include "lib/p2p/queues.h"

struct proxy {
    struct transfer transfer;
    struct transfer *original; /* NULL once it was completed ahead of the proxy */
    void *copy;                /* of a send's data, or NULL. The proxy frees it. */
    struct site *site;         /* that started it, or NULL */
    uint64_t order;            /* among the receives */
    uint64_t ready_order;      /* for lib/network */
    int holds;                 /* that keep it from ending. Its transfer has one. */
    bool is_send;
    bool has_note; /* a receive got a message that came with one */
    struct note note;
};

/* From now on the proxy_ events are announced. A second call does nothing. */
void proxies_start(void);

/* Gives the library's own transfers proxies too, for the events that are about every proxy. */
void proxies_cover_all(void);

/* Takes a hold away. The last one ends the proxy. */
void proxy_release(struct proxy *proxy);

/* NULL if the transfer is not a proxy's. */
struct proxy *proxy_of(const struct transfer *transfer);

/* Starts a receive's proxy on a message that was taken for it, or else on any that matches. */
void proxy_receive(struct proxy *proxy, struct arrival *arrival);

/* Lets a send that has not started go from a copy of its data, if there is memory for one. */
void proxy_copy_data(struct proxy *send);

/* Happens when the proxy ends. A send that has a copy of its data may do it before. */
void proxy_complete_original(struct proxy *proxy);
