/* Teams are the lower level of the two-level algorithms: runs of consecutive ranks that share a
 * cache. Only a team's leader talks to other teams, so few cache lines travel far. */
#pragma once

#include "coll/schedule.h"

#include <stdlib.h>

enum { ROUND_TO_LEADERS, ROUND_BETWEEN_TEAMS, ROUND_FROM_LEADERS };

struct team {
    int first, end; /* of its ranks */
    int leader;     /* the root, or else the first */
};

struct teams {
    struct team *list, *end; /* the caller frees the list */
    struct team mine;
};

/* Teams have at most about sqrt(P) ranks, which keeps both levels short however large a cache is.
 * Where few neighbouring ranks share one, teams are cut by that length alone. */
struct teams teams_of(const struct schedule *schedule, const struct coll_args *args);

/* The last round: each leader gives its `buffer` to the rest of its team. */
void team_broadcast(struct schedule *schedule, struct team team, int rank, struct buffer buffer);
