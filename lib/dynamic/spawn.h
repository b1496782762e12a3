/* The children's side of MPI_Comm_spawn. */
#pragma once

/* Collective over MPI_COMM_WORLD. Does nothing in a world that was not spawned. */
int spawn_connect_to_parents(void);
