/* This rank's virtual clock, and its waits for news.
 *
 * Computing is made up for afterwards: it only moves a goal, and the next call that communicates
 * first lives through the news up to that goal, each at its own time. So transfers and nonblocking
 * collectives go on while the program computes. */
#pragma once

#include "lib/network/event.h"
#include "shm/wait.h"

/* Returns false if the real transfer has yet to get as far. It is then asked again. */
typedef bool news_handler(const struct event *news);

extern news_handler *news_handlers[NEWS_KINDS];

/* How much news is sure to come. A rank that expects some is not deadlocked. */
extern int64_t expected_news;

/* When the rank's next message would leave. */
int64_t timeline_now(void);

/* The same or later, by what the program has computed since. */
int64_t timeline_goal(void);

/* Moves the goal on. */
void timeline_add(int64_t nanoseconds);

void timeline_catch_up(void);

/* For a call that cannot tell whether news comes before it or after. It need not wait for the other
 * ranks, unless an open transfer might be held up for long. */
void timeline_catch_up_loosely(bool has_open_transfers);

/* The rank's CPU is busy with a message. */
void timeline_spend(int64_t nanoseconds);

/* Different for each call, and the same in every run. */
uint64_t timeline_next_order(void);

/* The event's time counts from now. */
void timeline_post(struct event event);

/* Waits for a condition that expected news will make true. */
void timeline_await(wait_condition *is_over, void *subject);

/* For what acts on shared memory at once: waits until no other rank can act earlier. */
void timeline_take_turn(void);

/* The time until then counts as waiting. */
void timeline_idle_until(int64_t time);

/* Call before the program goes on. */
void timeline_resume(void);

/* Listens to the event `wait_stalled`. */
bool timeline_advance(bool is_first, bool is_internal);
