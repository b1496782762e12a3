/* --network: runs the program in the virtual time of a cluster. docs/cluster.md gives the model.
 *
 *   network, calls what happens at the start and end of each call
 *   messages, windows, first_request, tally
 *                  turn MPI's operations into events, and news into completions
 *   computing, stragglers
 *                  account for the time outside MPI
 *   timeline       this rank's clock
 *   simulator      decides when an event is certain
 *   links          how long data takes
 *   calendar, cluster
 *                  what the ranks share */
#pragma once

/* The clock stands still while other observers work, so these two go around their starts. They do
 * nothing unless the user gave a network. */
void network_start_first(void);
void network_start_last(void);
