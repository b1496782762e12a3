/* gfortran buffers what a program writes to a file, and flushes it only at a normal exit. */
#pragma once

/* For a process that is about to die. Does nothing unless the program has loaded libgfortran. */
void fortran_flush_output(void);
