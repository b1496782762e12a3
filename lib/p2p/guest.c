#include "lib/p2p/guest.h"

#include "lib/p2p/foreign_job.h"
#include "lib/p2p/inbox.h"
#include "lib/p2p/link.h"
#include "lib/p2p/progress.h"
#include "lib/p2p/send.h"

#include <stdlib.h>

struct guest {
    struct peer peer;
    struct link *link; /* NULL once this process has left it */
};

/* By the lane that each sends on, counted from JOB_MAX_RANKS. */
static struct guest *guests[LINK_MAX_GUESTS];
static int guest_count;

static void leave_link(struct guest *guest, int index)
{
    if (!guest->link)
        return;
    task_cancel(&guest->peer.pump);
    link_leave(guest->link, &guest->peer, JOB_MAX_RANKS + index);
    inbox_set_guest(JOB_MAX_RANKS + index, NULL);
    guest->link = NULL;
}

static bool drop_unheld(struct task *task)
{
    (void)task;
    for (int index = 0; index < LINK_MAX_GUESTS; index++) {
        struct guest *guest = guests[index];
        if (!guest || guest->peer.holders > 0)
            continue;
        leave_link(guest, index);
        foreign_job_release(guest->peer.segment);
        free(guest);
        guests[index] = NULL;
        guest_count--;
    }
    return false;
}

static struct task dropping = {.run = drop_unheld};

struct peer_address peer_address_of(const struct peer *peer)
{
    return (struct peer_address){.job_id = job_of(peer->segment)->id, .rank = peer->rank};
}

static struct peer *find_guest(const struct segment *segment, int rank)
{
    for (int lane = JOB_MAX_RANKS; lane < JOB_MAX_LANES; lane++) {
        struct peer *peer = peer_on_lane(lane);
        if (peer && peer->segment == segment && peer->rank == rank)
            return peer;
    }
    return NULL;
}

static struct peer *add_guest(struct segment *segment, int rank)
{
    struct guest *guest = allocate(sizeof *guest);
    peer_init(&guest->peer, segment, rank, 0);
    guest->peer.when_unheld = &dropping;
    int lane;
    guest->link = link_enter(&guest->peer, &lane);
    if (!guest->link) {
        free(guest);
        describe_failure("a process can be connected to at most %d processes of other jobs\n"
                         "  Disconnect the communicators that you no longer need.",
                         LINK_MAX_GUESTS);
        return NULL;
    }
    foreign_job_retain(segment);
    guests[lane - JOB_MAX_RANKS] = guest;
    guest_count++;
    inbox_set_guest(lane, &guest->peer);
    return &guest->peer;
}

struct peer *peer_reach(const struct peer_address *address)
{
    bool is_foreign = address->job_id != runtime.job->id;
    struct segment *segment = is_foreign ? foreign_job_open(address->job_id) : &runtime.segment;
    if (!segment)
        return NULL;
    struct peer *peer = NULL;
    if (address->rank < 0 || address->rank >= job_of(segment)->size)
        describe_failure("the other side named a process that does not exist");
    else if (!is_foreign)
        peer = &world_peers[address->rank];
    else if (!(peer = find_guest(segment, address->rank)))
        peer = add_guest(segment, address->rank);
    if (is_foreign)
        foreign_job_release(segment);
    return peer ? peer_retain(peer) : NULL;
}

void guests_drop_unheld(void)
{
    if (!dropping.scheduled)
        return;
    task_cancel(&dropping);
    drop_unheld(&dropping);
}

static bool owes_guests_nothing(void *unused)
{
    (void)unused;
    return guest_count == 0 || pending_send_count == 0;
}

void guests_finish_sends(void)
{
    progress_until(owes_guests_nothing, NULL, (struct wait_options){0});
}

void guests_leave_all(void)
{
    guests_drop_unheld();
    for (int index = 0; guest_count > 0 && index < LINK_MAX_GUESTS; index++)
        if (guests[index])
            leave_link(guests[index], index);
    foreign_jobs_stop_watching();
}
