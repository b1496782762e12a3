/* MPI owns a partition of a send from MPI_Pready on, and one of a receive until it has arrived. */
#pragma once

#include "lib/check/visit.h"

/* For a call that has made a partitioned request. */
struct partition_claims *partitions_create(const struct visit *visit);
void partitions_free(struct partition_claims *partitions);

void partitions_start(struct partition_claims *partitions);
void partitions_complete(struct partition_claims *partitions, const struct site *completer);

/* At the start of MPI_Pready and its kin, since another thread may complete the request before
 * they end; and at the end of MPI_Parrived. */
void partitions_note_ready(struct partition_claims *partitions, const struct visit *visit);
void partitions_note_arrival(struct partition_claims *partitions, const struct visit *visit);
