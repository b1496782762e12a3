/* Answers the findings that ranks send, and offers gdb on the first rank that fails. */
#pragma once

#include "tools/mpiexec/world.h"

void rank_findings_start(const struct plan *plan);

void rank_findings_answer(struct finding_message *message, int connection);

/* Under --gdb-on-failure, and only once: runs gdb on the rank to its end. */
void rank_findings_offer_debugger(uint64_t world_id, int rank);
