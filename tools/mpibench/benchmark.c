#include "benchmark.h"

#include <string.h>
#include <strings.h>

enum { MOST_PATTERNS = 32 };

void abort_for_wrong_data(const struct bench *bench)
{
    abort_job("%s of %s on %d ranks gave rank %d wrong data", bench->benchmark->name,
              figure_of_bytes(bench->bytes).text, bench->size, bench->rank);
}

static const struct benchmark *application_patterns(void)
{
    const struct benchmark *kinds[] = {neighbor_benchmarks, redistribution_benchmarks,
                                       irregular_benchmarks};
    static struct benchmark list[MOST_PATTERNS];
    int count = 0;
    for (int i = 0; i < LENGTH(kinds); i++)
        for (const struct benchmark *each = kinds[i]; each->name; each++)
            list[count++] = *each;
    return list;
}

const struct group *all_groups(void)
{
    static struct group groups[10];
    if (!groups[0].name) {
        const struct group list[LENGTH(groups)] = {
            {"p2p", p2p_benchmarks, 2, false},
            {"collectives", collective_benchmarks(BLOCKING), 1, false},
            {"nonblocking", collective_benchmarks(NONBLOCKING), 1, true},
            {"persistent", collective_benchmarks(PERSISTENT), 1, true},
            {"uneven", uneven_benchmarks(), 1, true},
            {"communicators", communicator_benchmarks, 1, false},
            {"datatypes", datatype_benchmarks, 2, false},
            {"rma", rma_benchmarks, 2, false},
            {"patterns", application_patterns(), 2, true},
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
