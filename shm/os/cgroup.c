#include "shm/os/cgroup.h"

#include "shm/os/kernel_file.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define CGROUP_ROOT "/sys/fs/cgroup"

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
    char text[4 * PATH_MAX];
    kernel_text(text, sizeof text, "/proc/self/cgroup");
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        const struct limit *limit = strncmp(line, "0:", 2) == 0 ? &version_2 : &version_1;
        const char *path = path_in_line(line, limit->controller);
        if (path && path[0] == '/')
            least = min64(least, tightest_along(path, limit));
    }
    return least;
}

static int64_t whole_cpus(int64_t quota, int64_t period)
{
    return quota > 0 && period > 0 ? (quota + period - 1) / period : INT64_MAX;
}

static int64_t cpus_in_version_1(const char *folder)
{
    int64_t quota = kernel_number("", "%s/cpu.cfs_quota_us", folder);
    return whole_cpus(quota, quota > 0 ? kernel_number("", "%s/cpu.cfs_period_us", folder) : 0);
}

/* The file says "QUOTA PERIOD", with "max" for no quota. */
static int64_t cpus_in_version_2(const char *folder)
{
    char text[64];
    char *period;
    kernel_text(text, sizeof text, "%s/cpu.max", folder);
    int64_t quota = strtoll(text, &period, 10);
    return whole_cpus(quota, strtoll(period, NULL, 10));
}

struct memory_names {
    const char *limit, *usage, *inactive_cache, *active_cache;
};

/* The page cache counts as used, but makes way. Version 1 writes no limit as a huge one. */
static int64_t headroom_in(const char *folder, struct memory_names names)
{
    int64_t limit = kernel_number("", "%s/%s", folder, names.limit);
    if (limit <= 0 || limit > INT64_MAX / 2)
        return INT64_MAX;
    int64_t cache = kernel_number(names.inactive_cache, "%s/memory.stat", folder) +
                    kernel_number(names.active_cache, "%s/memory.stat", folder);
    return max64(0, limit - kernel_number("", "%s/%s", folder, names.usage) + cache);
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
