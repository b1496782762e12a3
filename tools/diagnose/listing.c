#include "tools/diagnose/listing.h"

#include "shm/slot.h"
#include "tools/diagnose/proc.h"

bool listing_open(struct listing *listing, const struct job_address *address)
{
    int parent = proc_parent(address->pid);
    listing->launcher = address->pid;
    listing->number = parent ? parent : address->pid;
    listing->job = job_open(&listing->segment, proc_number(address->pid), address->fd, address->id);
    return listing->job != NULL;
}

int listing_rank_pid(const struct listing *listing, int rank)
{
    return (int)max64(0, slot_holder(&listing->segment, rank));
}

/* The launcher wrote the number down, so it counts only if it names the launcher's child here. */
int listing_started_pid(const struct listing *listing, int rank)
{
    int pid = listing->job->processes[rank].started_pid;
    return proc_parent(pid) == listing->launcher ? pid : 0;
}
