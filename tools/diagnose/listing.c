#include "tools/diagnose/listing.h"

#include "shm/job/slot.h"
#include "shm/os/process.h"
#include "tools/diagnose/untrusted.h"

void listing_read(struct listing *listing)
{
    listing->job = job_of(&listing->segment);
    listing->size = untrusted_job_size(&listing->segment);
    listing->is_spawned = untrusted_bool(&listing->job->spawned);
    int64_t now = clock_nanoseconds();
    listing->seconds = (now - min64(max64(listing->job->started_at, 0), now)) / 1000000000;
    untrusted_text(listing->command, listing->job->command, sizeof listing->command);
}

bool listing_open(struct listing *listing, const struct job_address *address)
{
    int parent = process_parent(address->pid);
    listing->launcher = address->pid;
    listing->number = parent ? parent : address->pid;
    if (!job_open(&listing->segment, process_number(address->pid), address->fd, address->id))
        return false;
    listing_read(listing);
    return true;
}

int listing_rank_pid(const struct listing *listing, int rank)
{
    return (int)max64(0, slot_holder(&listing->segment, rank));
}

/* The launcher wrote the number down, so it counts only if it names the launcher's child here. */
int listing_started_pid(const struct listing *listing, int rank)
{
    int pid = listing->job->processes[rank].started_pid;
    return process_parent(pid) == listing->launcher ? pid : 0;
}
