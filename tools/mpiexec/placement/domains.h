/* Gives each rank a cache domain before any starts, so that all know who is near without asking. */
#pragma once

#include "shm/job/job.h"

void domains_record(struct job *job);
