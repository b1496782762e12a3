/* What happens on the pretend network. Times count virtual nanoseconds from MPI_Init. */
#pragma once

#include "shm/base/base.h"

#define NEVER INT64_MAX

/* What a rank learns when an event reaches it. */
enum news {
    NEWS_NONE,
    NEWS_ENVELOPE,  /* of the next message from `from`, with its data unless it has a handshake */
    NEWS_DATA,      /* of a handshake. It goes to both ends, each of which has a token. */
    NEWS_PUT,       /* goes back to `from` as the next kind, once the data is there */
    NEWS_OPERATION, /* the one-sided operation that the token names is done */
    NEWS_SIGNAL,    /* one more for the tally that the token names */
    NEWS_KINDS,
};

enum event_stage {
    EVENT_LEAVING,   /* comes to its node's outgoing link */
    EVENT_STREAMING, /* the next chunk of the sender's oldest long message does */
    EVENT_ENTERING,  /* comes to the incoming link at the other end */
    EVENT_ARRIVING,
    EVENT_ALARM, /* `to` has computed until now */
};

struct event {
    int64_t time;
    uint64_t order; /* decides between events of one time, alike in every run */
    int64_t since;  /* when both ends were ready. Until then a rank waits for its partner. */
    int64_t bytes;
    uint64_t token, sender_token;
    int32_t from, to;
    uint8_t stage, news;
    int32_t next; /* in a queue */
};
