/* Prints the CPUs that the control group allows. */
#include "shm/os/cgroup.h"

#include <inttypes.h>
#include <stdio.h>

int main(void)
{
    printf("%" PRId64 "\n", cgroup_cpu_quota());
    return 0;
}
