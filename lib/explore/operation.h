/* What a blocking call or a request stands for, from its start until the program sees it end. Only
 * then does the rank come to depend on it. */
#pragma once

#include "lib/explore/meeting.h"
#include "lib/explore/postmark.h"
#include "lib/explore/senders.h"
#include "lib/inspect/proxy.h"
#include "shm/base/map.h"

/* An option of an earlier step, which some operations were not ready for. It is possible unless one
 * of them depends on that step. */
struct prospect {
    uint32_t step;
    int option;
    cause_count number; /* of the step's result */
    int unfinished_count;
    bool is_lost;
};

struct operation {
    struct map_node node;
    int references;
    const struct site *site;
    uint64_t since;
    const struct proxy *receive;      /* until it completes */
    struct past_match *match;         /* of a wildcard receive, once it is chosen; or NULL */
    struct postmark *sent, *received; /* of synchronous sends, or NULL */
    struct attendance attendance;
    bool is_deniable; /* it involves other ranks, and no test has yet found it complete */
    struct interest *interests;
    cause_count causes[];
};

/* The call that this thread is in. */
struct stay {
    struct stay *outer;
    const struct call *call;
    struct request_array requests; /* as they were passed to a wait or test */
    struct operation *operation;   /* that the call has begun, or NULL */
    bool is_past_meeting;
    bool denies_flag;       /* of MPI_Request_get_status */
    bool has_chosen_source; /* for its probe */
    int probed_source;
};

extern THREAD_LOCAL struct stay *current_stay;

void stay_begin(const struct call *call);
void stay_end(bool has_succeeded);

/* That which a transfer or collective belongs to that starts now. `original` may be NULL. */
struct operation *operation_starting(struct transfer *original);

/* Of an active request. It is made if there is none. */
struct operation *operation_of(MPI_Request handle);

void operation_release(struct operation *operation);

/* The last of its operations to end frees the prospect. */
void operation_add_prospect(struct operation *operation, struct prospect *prospect);
