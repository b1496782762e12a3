/* The limits that this process's control group and its ancestors set, in version 1 or 2. */
#pragma once

#include <stdint.h>

/* Whole CPUs, rounded up. INT64_MAX means no limit. */
int64_t cgroup_cpu_quota(void);

/* Bytes that may still be charged. INT64_MAX means no limit. */
int64_t cgroup_memory_headroom(void);
