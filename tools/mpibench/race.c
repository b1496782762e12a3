#include "race.h"

#include <string.h>

const char *race_collective(const struct benchmark *benchmark)
{
    return strcmp(benchmark->collective, "alltoallw") == 0 ? "alltoallv" : benchmark->collective;
}

static void spell_key(char key[MPI_MAX_INFO_KEY], const struct benchmark *benchmark,
                      const char *ending)
{
    snprintf(key, MPI_MAX_INFO_KEY, "ringmpi_%s_%s", race_collective(benchmark), ending);
}

void race_force(MPI_Comm comm, const struct benchmark *benchmark, const char *algorithm)
{
    char key[MPI_MAX_INFO_KEY];
    spell_key(key, benchmark, "algorithm");
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, key, algorithm);
    MPI_Comm_set_info(comm, info);
    MPI_Info_free(&info);
}

char *info_value(MPI_Info info, const char *key)
{
    char value[MPI_MAX_INFO_VAL];
    int found;
#if MPI_VERSION >= 4
    MPI_Info_get_string(info, key, &(int){sizeof value}, value, &found);
#else
    MPI_Info_get(info, key, sizeof value - 1, value, &found);
#endif
    return found ? format_text("%s", value) : NULL;
}

static char *read_hint(MPI_Comm comm, const char *key)
{
    MPI_Info info;
    MPI_Comm_get_info(comm, &info);
    char *value = info_value(info, key);
    MPI_Info_free(&info);
    return value;
}

struct words race_entrants(MPI_Comm comm, const struct benchmark *benchmark)
{
    struct words entrants = {0};
    if (!benchmark->collective)
        return entrants;
    char key[MPI_MAX_INFO_KEY];
    spell_key(key, benchmark, "choices");
    race_force(comm, benchmark, DEFAULT_ALGORITHM);
    char *choices = read_hint(comm, key);
    for (char *name; (name = strsep(&choices, ","));)
        words_add(&entrants, name);
    return entrants;
}
