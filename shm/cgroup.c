#include "shm/cgroup.h"

#include "shm/base.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CGROUP_ROOT "/sys/fs/cgroup"

/* The text after `label` on the first line that starts with it, or an empty string. */
static void read_labelled(const char *path, const char *label, char *text, size_t capacity)
{
    char line[PATH_MAX];
    text[0] = '\0';
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    while (!text[0] && fgets(line, sizeof line, file)) {
        line[strcspn(line, "\n")] = '\0';
        if (strncmp(line, label, strlen(label)) == 0)
            snprintf(text, capacity, "%s", line + strlen(label));
    }
    fclose(file);
}

/* The number in column 0 or 1 after `label`. A missing file or "max" gives 0. */
static int64_t read_number(const char *folder, const char *name, const char *label, int column)
{
    char text[64];
    char *path = format_string("%s/%s", folder, name);
    read_labelled(path, label, text, sizeof text);
    free(path);
    char *rest;
    int64_t first = strtoll(text, &rest, 10);
    return column == 0 ? first : strtoll(rest, NULL, 10);
}

static int64_t tightest(int64_t (*limit_of)(const char *folder))
{
    char folder[PATH_MAX] = CGROUP_ROOT;
    size_t root_length = strlen(folder);
    read_labelled("/proc/self/cgroup", "0::", folder + root_length, sizeof folder - root_length);
    if (strcmp(folder + root_length, "/") == 0)
        folder[root_length] = '\0';

    int64_t limit = limit_of(folder);
    for (char *slash; (slash = strrchr(folder + root_length, '/'));) {
        *slash = '\0';
        limit = min64(limit, limit_of(folder));
    }
    return limit;
}

static int64_t cpu_quota_of(const char *folder)
{
    int64_t quota = read_number(folder, "cpu.max", "", 0);
    int64_t period = quota > 0 ? read_number(folder, "cpu.max", "", 1) : 0;
    return period > 0 ? (quota + period - 1) / period : INT64_MAX;
}

static int64_t memory_headroom_of(const char *folder)
{
    int64_t limit = read_number(folder, "memory.max", "", 0);
    if (limit <= 0)
        return INT64_MAX;
    int64_t reclaimable = read_number(folder, "memory.stat", "inactive_file ", 0) +
                          read_number(folder, "memory.stat", "active_file ", 0);
    return max64(0, limit - read_number(folder, "memory.current", "", 0) + reclaimable);
}

int64_t cgroup_cpu_quota(void)
{
    return tightest(cpu_quota_of);
}

int64_t cgroup_memory_headroom(void)
{
    return tightest(memory_headroom_of);
}
