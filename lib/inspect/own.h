/* This process's part of the job's diagnosis. */
#pragma once

#include "lib/process/runtime.h"
#include "shm/job/diagnosis.h"

static inline struct job_diagnosis *job_diagnosis(void)
{
    return diagnosis_of(&runtime.segment);
}

static inline struct diagnosis_view own_view(void)
{
    return diagnosis_view_of(&runtime.segment);
}

static inline struct rank_diagnosis *own_diagnosis(void)
{
    return &job_diagnosis()->ranks[runtime.rank];
}
