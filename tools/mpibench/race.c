#include "race.h"

#include <string.h>

static void spell_key(char key[MPI_MAX_INFO_KEY], const struct benchmark *benchmark,
                      const char *ending)
{
    bool is_w_form = strcmp(benchmark->collective, "alltoallw") == 0;
    snprintf(key, MPI_MAX_INFO_KEY, "ringmpi_%s_%s",
             is_w_form ? "alltoallv" : benchmark->collective, ending);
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

/* NULL if there is none. */
static char *read_hint(MPI_Comm comm, const char *key)
{
    char value[MPI_MAX_INFO_VAL];
    int found;
    MPI_Info info;
    MPI_Comm_get_info(comm, &info);
#if MPI_VERSION >= 4
    MPI_Info_get_string(info, key, &(int){sizeof value}, value, &found);
#else
    MPI_Info_get(info, key, sizeof value - 1, value, &found);
#endif
    MPI_Info_free(&info);
    return found ? format_text("%s", value) : NULL;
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
    for (char *name; (name = strsep(&choices, ","));) {
        /* Persistent collectives never run on the board. */
        if (benchmark->form != PERSISTENT || strstr(name, "board") != name)
            words_add(&entrants, name);
    }
    return entrants;
}
