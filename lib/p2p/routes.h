/* Transfers start through these pointers. That costs no more than a plain call, and lets the
 * debugging options stand between the program and the protocols. */
#pragma once

#include "lib/p2p/packet.h"

struct arrival;
struct transfer;

struct routes {
    void (*send)(struct transfer *send);
    void (*receive)(struct transfer *receive);
    void (*receive_on)(struct transfer *receive, struct arrival *arrival);
    struct arrival *(*peek)(struct envelope pattern);
    struct arrival *(*take)(struct envelope pattern);

    /* These are NULL unless the others were replaced. Then no send takes the fast path. */
    void (*cancel)(struct transfer *transfer); /* in stage TRANSFER_ROUTED */
    void (*deliver_note)(struct transfer *receive, const struct note *note);
};

extern struct routes routes HIDDEN;

/* Where the first two lead by default. */
void send_start_plainly(struct transfer *send);
void receive_start_plainly(struct transfer *receive);
