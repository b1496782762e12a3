/* Takes the choices that timing would make, and leaves them to a policy.
 *
 * The policy holds receives, probes and calls back, and ends their waits when it likes. To know all
 * candidates it can wait for a *round*: when every rank sleeps, those with the lowest bid each make
 * a choice before they look at their rings again. */
#pragma once

#include "lib/inspect/proxy.h"

struct steering {
    /* Asked before each long sleep. 0 means that this rank has no choice to make. */
    uint64_t (*bid)(void);
    void (*choose)(void);
};

/* A process has at most one policy. From now on its waits go to sleep at once. */
void steer_start(const struct steering *policy);
bool steer_has_policy(void);

/* The steps of a long sleep: before and after it is counted, and on waking. */
void steer_publish_bid(void);
void steer_end_round_if_last(void);
void steer_choose_if_called(void);

/* The transfers of proxies, oldest first. */
extern struct list held_receives;

static inline struct proxy *held_at(const struct list *link)
{
    return CONTAINER_OF(link, struct proxy, transfer.link);
}

/* Whether a held receive may have first call on a message for this pattern. */
bool steer_is_behind_held(struct envelope pattern);

/* A listener for proxy_receiving. Holds a receive from any source, and one that is behind one. */
bool steer_hold_receive(struct proxy *receive);

/* The message that a held receive, or for NULL a probe, would get from the pattern's source, which
 * is no wildcard. NULL if there is none, or if an earlier receive has first call on it. */
struct arrival *steer_candidate(struct envelope pattern, const struct proxy *receive);

/* Goes through the candidates of all sources that the pattern allows, in the order of the ranks.
 * `previous` is NULL at first, and so is the result at last. */
struct arrival *steer_next_candidate(struct envelope pattern, const struct proxy *receive,
                                     const struct arrival *previous);

/* Gives a held receive one of its candidates. Fails if the sender has just cancelled that. */
bool steer_match(struct proxy *receive, const struct arrival *candidate);

/* NULL for a null or bad handle, and for a persistent request that is not started. */
static inline struct request *steer_active_request(MPI_Request handle)
{
    struct request *request = request_from_handle(handle);
    return request && request->active ? request : NULL;
}

/* For a listener to the start of a wait or test. Until that call ends, each of its active requests
 * looks pending unless it `is_shown`. */
void steer_show_requests(const struct call *call, const bool *is_shown);

/* The parts of steer_start(). An observer that only hides requests calls the second. */
void steer_start_receives(void);
void steer_start_requests(void);
