#include "tools/mpiexec/placement/cpu_list.h"

#include "tools/mpiexec/reading/refusal.h"
#include "tools/mpiexec/reading/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* "3" or "0-3", which it cuts apart. */
static bool read_range(char *text, int *first, int *last)
{
    char *end = text;
    strsep(&end, "-");
    if (text_to_number(text, 0, INT_MAX, first) &&
        text_to_number(end ? end : text, *first, INT_MAX, last))
        return true;
    return refuse("'%s%s%s' is not a number, or a range such as 0-3", text, end ? "-" : "",
                  end ? end : "");
}

static bool choose_range(char *range, struct parts among, enum level level, struct parts *chosen)
{
    int first = 0;
    int last = among.count - 1;
    if (strcmp(range, "*") != 0 && !read_range(range, &first, &last))
        return false;
    if (last >= among.count)
        return refuse("there is no %s %d. This job may use %d, counted from 0.", level_name(level),
                      last, among.count);
    if (chosen->count + last - first >= CPU_SETSIZE)
        return refuse("it has more than the limit of %d entries", CPU_SETSIZE);
    for (int i = first; i <= last; i++)
        parts_add(chosen, &among.cpus[i]);
    return true;
}

bool cpu_list_choose(const char *list, struct parts among, enum level level, struct parts *chosen)
{
    char *copy = copy_string(list);
    bool accepted = true;
    for (char *rest = copy; accepted && rest;)
        accepted = choose_range(strsep(&rest, ","), among, level, chosen);
    free(copy);
    return accepted;
}

static bool add_numbered_cpus(char *range, const cpu_set_t *allowed, cpu_set_t *cpus)
{
    int first;
    int last;
    if (!read_range(range, &first, &last))
        return false;
    for (int cpu = first; cpu <= last; cpu++) {
        if (cpu >= CPU_SETSIZE || !CPU_ISSET(cpu, allowed))
            return refuse("'%d' is not a CPU that this job may use", cpu);
        CPU_SET(cpu, cpus);
    }
    return true;
}

bool cpu_list_read_sets(const char *list, struct parts *chosen)
{
    cpu_set_t allowed = topology_allowed_cpus();
    char *copy = copy_string(list);
    bool accepted = true;
    for (char *rest = copy; accepted && rest;) {
        cpu_set_t cpus;
        CPU_ZERO(&cpus);
        for (char *entry = strsep(&rest, ","); accepted && entry;)
            accepted = add_numbered_cpus(strsep(&entry, "+"), &allowed, &cpus);
        parts_add(chosen, &cpus);
    }
    free(copy);
    return accepted;
}
