#include "shm/os/cgroup.h"

#include "shm/base/base.h"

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

/* How one version of control groups states one limit. */
struct limit {
    const char *controller; /* of version 1, which mounts each on its own; empty for version 2 */
    int64_t (*in_folder)(const char *folder);
};

/* A line of /proc/self/cgroup is "NUMBER:CONTROLLER,CONTROLLER:PATH". */
static const char *path_in_line(const char *line, const char *controller)
{
    const char *path = strchr(line, ':') ? strchr(strchr(line, ':') + 1, ':') : NULL;
    for (const char *name = strchr(line, ':'); path && name < path;) {
        size_t length = strcspn(++name, ",:");
        if (length == strlen(controller) && strncmp(name, controller, length) == 0)
            return path + 1;
        name += length;
    }
    return NULL;
}

/* A container may see only the upper end of the path, so missing folders are passed over. */
static int64_t tightest_along(const char *path, const struct limit *limit)
{
    char *folder = format_string(CGROUP_ROOT "/%s%s", limit->controller, path[1] ? path : "");
    char *below_root = folder + strlen(CGROUP_ROOT "/") + strlen(limit->controller);
    int64_t least = limit->in_folder(folder);
    for (char *slash; (slash = strrchr(below_root, '/'));) {
        *slash = '\0';
        least = min64(least, limit->in_folder(folder));
    }
    free(folder);
    return least;
}

static int64_t tightest(struct limit version_1, struct limit version_2)
{
    int64_t least = INT64_MAX;
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (!file)
        return least;
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        line[strcspn(line, "\n")] = '\0';
        const struct limit *limit = strncmp(line, "0:", 2) == 0 ? &version_2 : &version_1;
        const char *path = path_in_line(line, limit->controller);
        if (path && path[0] == '/')
            least = min64(least, tightest_along(path, limit));
    }
    fclose(file);
    return least;
}

static int64_t cpus_in(const char *folder, const char *quota_file, const char *period_file,
                       int period_column)
{
    int64_t quota = read_number(folder, quota_file, "", 0);
    int64_t period = quota > 0 ? read_number(folder, period_file, "", period_column) : 0;
    return period > 0 ? (quota + period - 1) / period : INT64_MAX;
}

static int64_t cpus_in_version_1(const char *folder)
{
    return cpus_in(folder, "cpu.cfs_quota_us", "cpu.cfs_period_us", 0);
}

static int64_t cpus_in_version_2(const char *folder)
{
    return cpus_in(folder, "cpu.max", "cpu.max", 1);
}

struct memory_names {
    const char *limit, *usage, *inactive_cache, *active_cache;
};

/* The page cache counts as used, but makes way. Version 1 writes no limit as a huge one. */
static int64_t headroom_in(const char *folder, struct memory_names names)
{
    int64_t limit = read_number(folder, names.limit, "", 0);
    if (limit <= 0 || limit > INT64_MAX / 2)
        return INT64_MAX;
    int64_t cache = read_number(folder, "memory.stat", names.inactive_cache, 0) +
                    read_number(folder, "memory.stat", names.active_cache, 0);
    return max64(0, limit - read_number(folder, names.usage, "", 0) + cache);
}

static int64_t headroom_in_version_1(const char *folder)
{
    return headroom_in(folder,
                       (struct memory_names){"memory.limit_in_bytes", "memory.usage_in_bytes",
                                             "total_inactive_file ", "total_active_file "});
}

static int64_t headroom_in_version_2(const char *folder)
{
    return headroom_in(folder, (struct memory_names){"memory.max", "memory.current",
                                                     "inactive_file ", "active_file "});
}

int64_t cgroup_cpu_quota(void)
{
    return tightest((struct limit){"cpu", cpus_in_version_1},
                    (struct limit){"", cpus_in_version_2});
}

int64_t cgroup_memory_headroom(void)
{
    return tightest((struct limit){"memory", headroom_in_version_1},
                    (struct limit){"", headroom_in_version_2});
}
