/* Choices, and the order in which they are made: the oldest first, so that none starves.
 *
 * If the script asks for an option that is not open yet, the choice is *pinned* to it, and waits
 * while the others go on. */
#pragma once

#include "lib/explore/polls.h"
#include "shm/base/list.h"

struct choice;

struct choice_class {
    enum entry_kind kind;
    /* Calls option_add() for each open option. */
    void (*list)(const struct choice *choice);
    /* Whether an option that is not listed can be taken on request. May be NULL. */
    bool (*can_force)(const struct choice *choice, int option);
    /* The world rank that must act to open an option, or a negative number. May be NULL. */
    int (*awaited)(const struct choice *choice, int option);
    /* May add to the entry, and free the choice. Not called for a poll that is in vain. */
    void (*take)(struct choice *choice, int option, struct entry *entry);
};

struct choice {
    const struct choice_class *class;
    struct poll *poll; /* NULL if the call blocks */
    bool is_certain;   /* a poll that must not be denied */

    struct list link;
    const struct site *site;
    uint64_t serial, since;
    uint32_t step; /* NO_STEP if its other options are of no interest */
    int option;
    bool is_pinned, is_made;
};

/* The option with the lowest precedence is the usual one, and among equals the lowest. */
void option_add(int option, uint64_t precedence);

/* For a choice of the current call whose first three fields are set. The first function returns at
 * once, and the second when it has an option. */
void choice_open(struct choice *choice);
int choice_await(struct choice *choice);

/* For one that is not made. */
void choice_withdraw(struct choice *choice);

/* Lets the other ranks come to rest and make their choices. */
void choice_yield(void);

/* The policy for lib/steer/steer.h. */
uint64_t choices_bid(void);
void choices_make_one(void);
