#include "lib/process/fortran_output.h"

#include "shm/os/thread.h"

/* The FLUSH intrinsic. Without a unit, it flushes those whose numbers are not negative. */
extern void gfortran_flush(const int *unit) __asm__("_gfortran_flush_i4") __attribute__((weak));

/* OPEN(NEWUNIT=...) counts down from FIRST_NEW_UNIT, and reuses the numbers of closed units. */
enum { FIRST_NEW_UNIT = -10, NEW_UNITS_FLUSHED = 1024, PATIENCE_SECONDS = 1 };

static void *flush_units(void *unused)
{
    gfortran_flush(NULL);
    for (int unit = FIRST_NEW_UNIT; unit > FIRST_NEW_UNIT - NEW_UNITS_FLUSHED; unit--)
        gfortran_flush(&unit);
    return unused;
}

/* A thread does the work, since this one holds a unit's lock if it failed inside a WRITE. */
void fortran_flush_output(void)
{
    pthread_t flusher;
    if (gfortran_flush && pthread_create(&flusher, NULL, flush_units, NULL) == 0)
        thread_join_within(flusher, PATIENCE_SECONDS);
}
