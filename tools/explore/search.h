/* Decides which runs there are to make.
 *
 * The runs form a tree, in which a node is a step with all that led to it. A run follows an earlier
 * one up to a node, and takes an option there that none has taken. The options of a node exclude
 * each other, and choices that cannot affect each other are made in one order only, so each outcome
 * is reached once. Runs with fewer departures come first, which spreads a limited search over the
 * whole program. */
#pragma once

#include "shm/base/map.h"
#include "tools/explore/run.h"

struct search {
    int64_t limit;
    struct branch *branches; /* the runs, in order */
    int64_t count, room;
    struct map taken;
    bool exceeds_limit;
};

/* The first run keeps the usual habits, and the second is the root of the tree. */
void search_start(struct search *search, int64_t limit);

struct script search_script(const struct search *search, int64_t index);

/* Adds the runs that this one has shown to be possible. Returns false, and adds none, if it did
 * not repeat the run that it was to follow. */
bool search_learn(struct search *search, int64_t index, struct run *run);
