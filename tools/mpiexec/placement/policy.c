/* Reads the values of --map-by, --bind-to and --rank-by, in Open MPI's and MPICH's forms. */
#include "tools/mpiexec/placement/placement.h"

#include "shm/job/job.h"
#include "tools/mpiexec/placement/cpu_list.h"
#include "tools/mpiexec/reading/refusal.h"
#include "tools/mpiexec/reading/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const struct named_level {
    const char *name;
    enum level level;
} levels[] = {
    {"none", LEVEL_NONE},       {"hwthread", LEVEL_THREAD}, {"rr", LEVEL_THREAD},
    {"core", LEVEL_CORE},       {"l1", LEVEL_L1},           {"l1cache", LEVEL_L1},
    {"l1dcache", LEVEL_L1},     {"l1icache", LEVEL_L1},     {"l1ucache", LEVEL_L1},
    {"l2", LEVEL_L2},           {"l2cache", LEVEL_L2},      {"l2dcache", LEVEL_L2},
    {"l2icache", LEVEL_L2},     {"l2ucache", LEVEL_L2},     {"l3", LEVEL_L3},
    {"l3cache", LEVEL_L3},      {"l3dcache", LEVEL_L3},     {"l3icache", LEVEL_L3},
    {"l3ucache", LEVEL_L3},     {"numa", LEVEL_NUMA},       {"socket", LEVEL_PACKAGE},
    {"package", LEVEL_PACKAGE}, {"node", LEVEL_MACHINE},    {"slot", LEVEL_MACHINE},
    {"board", LEVEL_MACHINE},   {"machine", LEVEL_MACHINE}, {"seq", LEVEL_MACHINE},
};

enum modifier { IDLE, OVERSUBSCRIBE, NO_OVERSUBSCRIBE, THREADS, CORES, ORDERED, NO_LOCAL };

static const struct named_modifier {
    const char *name;
    enum modifier modifier;
} modifiers[] = {
    {"oversubscribe", OVERSUBSCRIBE},
    {"nooversubscribe", NO_OVERSUBSCRIBE},
    {"hwtcpus", THREADS},
    {"corecpus", CORES},
    {"ordered", ORDERED},
    {"nolocal", NO_LOCAL},
    {"span", IDLE},
    {"inherit", IDLE},
    {"noinherit", IDLE},
    {"overload", IDLE},
    {"overload-allowed", IDLE},
    {"no-overload", IDLE},
    {"if-supported", IDLE},
    {"donotresolve", IDLE},
};

/* What follows `key` at the start of the word, or NULL. */
static char *after(char *word, const char *key)
{
    return strncasecmp(word, key, strlen(key)) == 0 ? word + strlen(key) : NULL;
}

static bool names_a_device(char *word)
{
    static const char *const devices[] = {"dist", "pci", "gpu", "ib", "en", "eth", "hfi", "hsn"};
    for (size_t i = 0; i < ARRAY_LENGTH(devices); i++)
        if (after(word, devices[i]))
            return true;
    return false;
}

static bool read_level(char *word, enum level *level)
{
    const struct named_level *named = word ? TEXT_CHOOSE(word, levels) : NULL;
    if (named)
        *level = named->level;
    else if (word && names_a_device(word))
        return refuse(
            "ranks are not placed by devices. Name the CPUs with --cpu-set or --rankfile.");
    return named || refuse("'%s' is none of hwthread, core, l1cache, l2cache, l3cache, numa, "
                           "socket, node and none",
                           word ? word : "");
}

static bool apply_modifier(struct placement *placement, enum modifier modifier)
{
    if (modifier == OVERSUBSCRIBE || modifier == NO_OVERSUBSCRIBE)
        placement->must_fit = modifier == NO_OVERSUBSCRIBE;
    if (modifier == THREADS || modifier == CORES)
        placement->counts_threads = modifier == THREADS;
    placement->follows_list |= modifier == ORDERED;
    return modifier != NO_LOCAL || refuse("every rank runs on this machine");
}

static bool read_modifier(struct placement *placement, char *word)
{
    const struct named_modifier *named = TEXT_CHOOSE(word, modifiers);
    if (named)
        return apply_modifier(placement, named->modifier);
    const char *width = after(word, "pe=") ? after(word, "pe=") : word;
    return text_to_number(width, 1, CPU_SETSIZE, &placement->units_per_rank) ||
           refuse("'%s' is not a modifier such as PE=2 or OVERSUBSCRIBE", word);
}

static bool keep(char **place, const char *text)
{
    free(*place);
    *place = copy_string(text);
    return true;
}

/* Commas part modifiers too, but not inside a list or a file's name. */
static bool read_modifier_group(struct placement *placement, char *rest)
{
    if (after(rest, "file="))
        return keep(&placement->file, after(rest, "file="));
    if (after(rest, "pe-list="))
        return keep(&placement->cpu_list, after(rest, "pe-list="));
    for (char *word; (word = strsep(&rest, ","));)
        if (*word && !read_modifier(placement, word))
            return false;
    return true;
}

static bool read_modifiers(struct placement *placement, char *rest)
{
    while (rest)
        if (!read_modifier_group(placement, strsep(&rest, ":")))
            return false;
    return true;
}

static enum node_order node_order_named(const char *word)
{
    const struct named_level *named = TEXT_CHOOSE(word, levels);
    return named && strcmp(named->name, "node") == 0 ? NODES_IN_TURN : NODES_IN_BLOCKS;
}

static bool read_map(struct placement *placement, char *rest)
{
    if (after(rest, "pe-list="))
        return read_modifiers(placement, rest);
    char *word = strsep(&rest, ":");
    if (strcasecmp(word, "rankfile") == 0) {
        placement->follows_rank_file = true;
        return read_modifiers(placement, rest);
    }
    if (strcasecmp(word, "ppr") == 0) {
        word = strsep(&rest, ":");
        if (!word || !text_to_number(word, 1, JOB_MAX_RANKS, &placement->ranks_per_domain))
            return refuse("ppr needs a number of ranks from 1 to %d, as in ppr:2:socket",
                          JOB_MAX_RANKS);
        word = strsep(&rest, ":");
    }
    bool only_modifiers = word && !*word;
    if (word && *word)
        placement->node_mapping = node_order_named(word);
    return (only_modifiers || read_level(word, &placement->domain)) &&
           read_modifiers(placement, rest);
}

static bool read_binding(struct placement *placement, char *rest)
{
    char *word = strsep(&rest, ":");
    if (strcasecmp(word, "user") == 0 && rest)
        return cpu_list_read_sets(rest, &placement->listed);
    if (strcasecmp(word, "cpu-list") == 0 || strcasecmp(word, "cpulist") == 0)
        return read_modifiers(placement, rest);
    if (*word && !read_level(word, &placement->unit))
        return false;
    placement->never_bind = *word && placement->unit == LEVEL_NONE;
    return read_modifiers(placement, rest);
}

/* Open MPI 4 names the part that consecutive ranks step over, and Open MPI 5 the order. */
static bool read_order(struct placement *placement, char *rest)
{
    char *word = strsep(&rest, ":");
    enum level level = LEVEL_NONE;
    bool fills = strcasecmp(word, "fill") == 0 || (rest && strcasestr(rest, "fill"));
    if (strcasecmp(word, "span") == 0)
        level = LEVEL_PACKAGE;
    else if (!fills && !read_level(word, &level))
        return refuse("'%s' is not fill, span, slot, node or a part such as core", word);
    placement->node_ranking = node_order_named(word);
    if (level == LEVEL_MACHINE && !fills)
        placement->order = ORDER_AS_DEALT;
    else
        placement->order = fills || level <= LEVEL_CORE ? ORDER_FILL : ORDER_SPAN;
    return true;
}

static bool read_value(bool (*read)(struct placement *, char *), const char *flag,
                       struct placement *placement, const char *text)
{
    char *copy = copy_string(text);
    bool accepted = read(placement, copy);
    free(copy);
    return accepted || refuse("%s %s: %s", flag, text, refusal_text());
}

bool placement_read_map(struct placement *placement, const char *text)
{
    return read_value(read_map, "--map-by", placement, text);
}

bool placement_read_binding(struct placement *placement, const char *text)
{
    return read_value(read_binding, "--bind-to", placement, text);
}

bool placement_read_order(struct placement *placement, const char *text)
{
    return read_value(read_order, "--rank-by", placement, text);
}
