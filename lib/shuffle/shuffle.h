/* --shuffle: makes the choices that timing would otherwise make, from a seed.
 *
 * Wildcard receives and probes, and MPI_Waitany, are held back for a round of lib/steer/steer.h.
 * The candidates then depend on the program alone. */
#pragma once

/* Does nothing unless the user gave a seed. */
void shuffle_start(void);
