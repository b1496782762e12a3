/* MPI_Wtime and MPI_Wtick. */
#pragma once

/* Call when an observer has begun to keep the time. */
void wtime_forget_origin(void);
