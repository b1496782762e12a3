#include "lib/steer/steer.h"

#include "shm/wait.h"

static const struct steering *steering;

void steer_start(const struct steering *policy)
{
    INVARIANT(!steering);
    steering = policy;
    job_diagnosis()->steering = true;
    steer_start_receives();
    steer_start_requests();
    wait_sleep_at_once();
}

bool steer_has_policy(void)
{
    return steering != NULL;
}

void steer_publish_bid(void)
{
    if (steering)
        own_diagnosis()->bid = steering->bid();
}

void steer_end_round_if_last(void)
{
    /* The last to stop may be a rank that has no policy. */
    if (job_diagnosis()->steering)
        diagnosis_end_round_if_still(own_view());
}

void steer_choose_if_called(void)
{
    if (!steering)
        return;
    own_diagnosis()->bid = 0;
    if (atomic_exchange(&own_diagnosis()->is_called, false))
        steering->choose();
}
