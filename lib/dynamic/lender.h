/* mpiexec lends the segments of its worlds (shm/job/lending.h). A world of one has to lend its own.
 */
#pragma once

/* Call before meeting another job. A failure shows when that job tries to borrow. */
void lender_start(void);

void lender_stop(void);

/* For a forked child. */
void lender_leave_to_parent(void);
