#include "tools/mpiexec/placement/rank_file.h"

#include "tools/mpiexec/placement/cpu_list.h"
#include "tools/mpiexec/placement/hosts.h"
#include "tools/mpiexec/reading/refusal.h"
#include "tools/mpiexec/reading/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_LINE = 8 * KIB };

#define PUNCTUATION "=,:;-"
#define EXAMPLE "Write lines such as `rank 0=localhost slot=0-1`."

static bool add_cores(const struct rank_file *file, struct parts sockets, const char *range,
                      cpu_set_t *binding)
{
    struct parts chosen = {0};
    bool accepted = true;
    for (int i = 0; accepted && i < sockets.count; i++) {
        struct parts cores = parts_within(file->cores, &sockets.cpus[i]);
        accepted = cpu_list_choose(range, cores, file->cpu_level, &chosen);
        free(cores.cpus);
    }
    cpu_set_t cpus = parts_union(chosen);
    CPU_OR(binding, binding, &cpus);
    free(chosen.cpus);
    return accepted;
}

/* In "0,1:0,2" the cores count within the latest socket, and before any within the machine. */
static bool add_group(const struct rank_file *file, char *rest, cpu_set_t *binding)
{
    struct parts sockets = {0};
    cpu_set_t machine = parts_union(file->cores);
    parts_add(&sockets, &machine);
    bool accepted = true;
    while (accepted && rest) {
        char *range = strsep(&rest, ",");
        if (strchr(range, ':')) {
            sockets.count = 0;
            accepted = cpu_list_choose(strsep(&range, ":"), file->sockets, LEVEL_PACKAGE, &sockets);
        }
        accepted = accepted && add_cores(file, sockets, range, binding);
    }
    free(sockets.cpus);
    return accepted;
}

static bool read_slots(const struct rank_file *file, char *rest, cpu_set_t *binding)
{
    if (!rest)
        return add_group(file, (char[]){"*"}, binding);
    const char *key = strsep(&rest, "=");
    if (!rest || (strcasecmp(key, "slot") != 0 && strcasecmp(key, "slots") != 0))
        return refuse("'%s' cannot follow the host. " EXAMPLE, key);
    while (rest)
        if (!add_group(file, strsep(&rest, ";"), binding))
            return false;
    return true;
}

/* Leaves a space only where no punctuation parts two words. */
static bool join(const struct words *line, char text[LONGEST_LINE])
{
    size_t length = 0;
    text[0] = '\0';
    for (int i = 0; i < line->count && length < LONGEST_LINE; i++) {
        const char *word = line->items[i];
        bool is_parted =
            length == 0 || strchr(PUNCTUATION, text[length - 1]) || strchr(PUNCTUATION, *word);
        length += (size_t)snprintf(text + length, LONGEST_LINE - length, "%s%s",
                                   is_parted ? "" : " ", word);
    }
    return length < LONGEST_LINE ||
           refuse("the line is longer than the limit of %d bytes. " EXAMPLE, LONGEST_LINE);
}

/* Reads "rank N=", and moves on to what follows. */
static bool read_rank(char **rest, int *rank)
{
    const char *start = strsep(rest, "=");
    if (*rest && strncasecmp(start, "rank", strlen("rank")) == 0 &&
        text_to_number(start + strlen("rank"), 0, INT_MAX - 1, rank))
        return true;
    return refuse("'%.80s' does not name a rank and its host. " EXAMPLE, start);
}

bool rank_file_read_line(const struct words *line, void *context)
{
    struct rank_file *file = context;
    char text[LONGEST_LINE];
    char *rest = text;
    int rank;
    if (!join(line, text) || !read_rank(&rest, &rank))
        return false;
    file->rank_count = (int)max64(file->rank_count, rank + 1);
    if (rank >= file->size)
        return true;
    if (CPU_COUNT(&file->bindings[rank]) > 0)
        return refuse("rank %d has a line already", rank);
    char *host = strsep(&rest, " ");
    if (!*host || strchr(host, '='))
        return refuse("rank %d has no host, or no space after it. " EXAMPLE, rank);
    return hosts_check(host) && read_slots(file, rest, &file->bindings[rank]);
}

void rank_file_init(struct rank_file *file, enum level cpu_level, int size)
{
    *file = (struct rank_file){
        .size = size,
        .bindings = allocate_zeroed((size_t)size, sizeof *file->bindings),
        .cpu_level = cpu_level,
        .cores = topology_parts(cpu_level),
        .sockets = topology_parts(LEVEL_PACKAGE),
    };
}

bool rank_file_read(struct rank_file *file, const struct placement *placement, int size)
{
    rank_file_init(file, placement_cpu_level(placement), size);
    if (!placement->file)
        return refuse("--map-by rankfile needs a file, as in rankfile:FILE=ranks.txt");
    if (!text_read_file(placement->file, rank_file_read_line, file))
        return false;
    return file->rank_count > 0 || refuse("%s names no rank. " EXAMPLE, placement->file);
}

void rank_file_free(struct rank_file *file)
{
    free(file->bindings);
    free(file->cores.cpus);
    free(file->sockets.cpus);
}
