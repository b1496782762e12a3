#include "lib/process/fortran_output.h"

#include "shm/os/thread.h"

#include <stdbool.h>

/* The FLUSH intrinsic. Without a unit, it flushes those whose numbers are not negative. */
extern void gfortran_flush(const int *unit) __asm__("_gfortran_flush_i4") __attribute__((weak));

/* flang's FLUSH statement, in three steps. */
extern void *flang_begin_flush(int unit, const char *file,
                               int line) __asm__("_FortranAioBeginFlush") __attribute__((weak));
extern void flang_allow_errors(void *statement, bool has_iostat, bool has_err, bool has_end,
                               bool has_eor, bool has_iomsg) __asm__("_FortranAioEnableHandlers")
    __attribute__((weak));
extern int flang_end(void *statement) __asm__("_FortranAioEndIoStatement") __attribute__((weak));

/* OPEN(NEWUNIT=...) takes small negative numbers, and reuses those of closed units. */
enum { GFORTRANS_FIRST_NEW_UNIT = -10, UNITS_FLUSHED = 1024, PATIENCE_SECONDS = 1 };

static void flush_gfortrans_units(void)
{
    gfortran_flush(NULL);
    for (int i = 0; i < UNITS_FLUSHED; i++)
        gfortran_flush(&(int){GFORTRANS_FIRST_NEW_UNIT - i});
}

static void flush_flangs_units(void)
{
    for (int unit = UNITS_FLUSHED; unit >= -UNITS_FLUSHED; unit--) {
        void *statement = flang_begin_flush(unit, NULL, 0);
        flang_allow_errors(statement, true, false, false, false, false);
        flang_end(statement);
    }
}

static void *flush_units(void *unused)
{
    if (gfortran_flush)
        flush_gfortrans_units();
    if (flang_begin_flush)
        flush_flangs_units();
    return unused;
}

/* A thread does the work, since this one holds a unit's lock if it failed inside a WRITE. */
void fortran_flush_output(void)
{
    pthread_t flusher;
    if ((gfortran_flush || flang_begin_flush) &&
        pthread_create(&flusher, NULL, flush_units, NULL) == 0)
        thread_join_within(flusher, PATIENCE_SECONDS);
}
