/* `growth` lists the cases. `growth CASE COUNT` runs one, and prints the seconds of CPU time. */
#include "test/growth/growth.h"

#include <time.h>

static double cpu_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static int measure(const struct growth_case *chosen, int count)
{
    EXPECT(count <= MOST_ENTRIES);
    job_start();
    double start = cpu_seconds();
    chosen->run(count);
    printf("%.6f\n", cpu_seconds() - start);
    return job_finish();
}

int main(int argc, char **argv)
{
    const struct growth_case *const groups[] = {object_cases, message_cases, window_cases};
    for (int i = 0; i < LENGTH(groups); i++) {
        for (const struct growth_case *each = groups[i]; each->name; each++) {
            if (argc < 3)
                puts(each->name);
            else if (strcmp(each->name, argv[1]) == 0)
                return measure(each, (int)strtol(argv[2], NULL, 10));
        }
    }
    return argc < 3 ? EXIT_SUCCESS : EXIT_FAILURE;
}
