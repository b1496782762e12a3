#include "options.h"

void print_help(void)
{
    puts("Usage: mpiexec -n RANKS mpibench [OPTION...] [BENCHMARK|GROUP|all...]\n"
         "       mpibench [OPTION...] RESULT-FILE... [BENCHMARK|GROUP...]\n"
         "Measures an MPI, or shows saved results side by side.\n"
         "\n"
         "What to measure or show:\n"
         "  --sizes LIST   bytes, such as 8,1K,4M or FIRST:LAST[:FACTOR]; default 8:2M:4\n"
         "  --ranks LIST   rank counts, in the same way; default 2:RANKS\n"
         "  --race         every algorithm of each collective (RingMPI only)\n"
         "  --list         print the benchmarks and their groups\n"
         "\n"
         "How to measure:\n"
         "  --trials N     trials for each figure; default 9\n"
         "  --time MS      shortest trial, in milliseconds; default 3\n"
         "  --memory SIZE  skip sizes whose buffers take more on all ranks; default 2G\n"
         "  --alloc-mem    take buffers from MPI_Alloc_mem\n"
         "  --label TEXT   name of these results; default the MPI's name\n"
         "\n"
         "What to write (a FILE of - is standard output, in place of the table):\n"
         "  --csv FILE, --json FILE   results, which mpibench can read again\n"
         "  --html FILE    one page with every plot\n"
         "  --svg FILE     the plot of one benchmark\n"
         "  --tune FILE    race, and save the winners for RINGMPI_TUNING_FILE\n"
         "  -q, --quiet    no progress on standard error\n"
         "  -h, --help, --version\n"
         "\n"
         "Examples:\n"
         "  mpiexec -n 4 mpibench allreduce bcast --json mine.json\n"
         "  mpibench mine.json other.json --html both.html");
}

void print_benchmarks(void)
{
    for (const struct group *group = all_groups(); group->name; group++) {
        printf("%s%s\n", group->name, group->is_optional ? " (only when named)" : "");
        for (const struct benchmark *each = group->benchmarks; each->name; each++)
            printf("  %-26s %s\n", each->name, each->summary);
    }
}
