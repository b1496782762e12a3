/* Where the time of one run went. */
#pragma once

#include "tools/diagnose/recording.h"

struct timing {
    /* From the first rank's MPI_Init to the end of the last one's last call. */
    double seconds;
    /* Shares of all ranks' time, which add up to 1. A rank that has not begun, or is done, waits.
     */
    double computing, communicating, waiting;
};

/* A job that never called MPI computed for as long as it ran. */
struct timing timing_of(const struct recording *recording);
