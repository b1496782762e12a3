/* The steps that send and receive messages, and the diverted ones that have to. */
#pragma once

#include "lib/collective/run.h"
#include "lib/p2p/transfer.h"

struct message {
    struct transfer transfer;
    struct flow *flow;
};

void message_send(struct coll_run *run, struct flow *flow, struct buffer source);

/* When the message is in, the flow has its `length`, and `arrived` is ALL_BYTES. */
void message_receive(struct coll_run *run, struct flow *flow, struct buffer target);

/* Room for a diverted block. */
struct buffer message_copy(struct coll_run *run, struct flow *flow);
