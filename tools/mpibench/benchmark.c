#include "benchmark.h"

#include <string.h>
#include <strings.h>

const struct group *all_groups(void)
{
    static struct group groups[8];
    if (!groups[0].name) {
        const struct group list[LENGTH(groups)] = {
            {"p2p", p2p_benchmarks, 2, false},
            {"collectives", collective_benchmarks(BLOCKING), 1, false},
            {"nonblocking", collective_benchmarks(NONBLOCKING), 1, true},
            {"persistent", collective_benchmarks(PERSISTENT), 1, true},
            {"communicators", communicator_benchmarks, 1, false},
            {"datatypes", datatype_benchmarks, 2, false},
            {"rma", rma_benchmarks, 2, false},
        };
        memcpy(groups, list, sizeof list);
    }
    return groups;
}

const struct benchmark *find_benchmark(const char *name)
{
    for (const struct group *group = all_groups(); group->name; group++)
        for (const struct benchmark *each = group->benchmarks; each->name; each++)
            if (strcasecmp(each->name, name) == 0)
                return each;
    return NULL;
}

const struct group *group_of(const struct benchmark *benchmark)
{
    for (const struct group *group = all_groups();; group++)
        for (const struct benchmark *each = group->benchmarks; each->name; each++)
            if (each == benchmark)
                return group;
}
