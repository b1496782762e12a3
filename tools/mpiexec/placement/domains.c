#include "tools/mpiexec/placement/domains.h"

void domains_record(struct job *job)
{
    int64_t count = setting_number(SETTING_CACHE_DOMAINS);
    for (int rank = 0; rank < job->size; rank++)
        job->domain_of_rank[rank] = (uint16_t)(rank * count / job->size);
}
