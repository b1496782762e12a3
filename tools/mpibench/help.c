#include "options.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

void print_help(void)
{
    puts("Usage: mpiexec -n RANKS mpibench [OPTION...] [BENCHMARK|GROUP|all...]\n"
         "       mpibench [OPTION...] RESULT-FILE... [BENCHMARK|GROUP...]\n"
         "Measures an MPI, or compares saved results.\n"
         "\n"
         "What to measure or show:\n"
         "  --sizes LIST   bytes, such as 8,1K,4M or FIRST:LAST[:FACTOR]; default 8:2M:4\n"
         "  --ranks LIST   rank counts, in the same way; default 2:RANKS\n"
         "  --race         every algorithm of each collective (RingMPI only)\n"
         "  --type NAME    of collectives: char, short, int, long, float, double or complex\n"
         "  --op NAME      of reductions: sum, prod, min, max, minloc, maxloc, band, bor,\n"
         "                 bxor, land, lor, lxor or user\n"
         "  --overlap      how much of a nonblocking collective hides behind computing\n"
         "  --list         print the benchmarks and their groups\n"
         "\n"
         "How to measure:\n"
         "  --trials N     trials for each figure; default 9\n"
         "  --time MS      shortest trial, in milliseconds; default 3\n"
         "  --memory SIZE  skip sizes whose buffers take more on all ranks; default 2G\n"
         "  --alloc-mem    take buffers from MPI_Alloc_mem\n"
         "  --cold         give each call buffers that are in no cache\n"
         "  --label TEXT   name of these results; default the MPI's name\n"
         "\n"
         "How to compare files, of which the first is the baseline:\n"
         "  --compare      print only ratios, winners and geometric means\n"
         "  --fail-above PERCENT\n"
         "                 also end with status 3 if a case is that much slower, or missing\n"
         "\n"
         "What to write (a FILE of - is standard output, in place of the table):\n"
         "  --csv FILE, --json FILE   results, which mpibench can read again\n"
         "  --html FILE    one page with every plot\n"
         "  --svg FILE     the plot of one benchmark\n"
         "  --tune FILE    race, and save the winners for RINGMPI_TUNING_FILE\n"
         "  -q, --quiet    no progress on standard error\n"
         "  --source       print the folder of this program's source\n"
         "  -h, --help, --version\n"
         "\n"
         "Examples:\n"
         "  mpiexec -n 4 mpibench allreduce bcast --json mine.json\n"
         "  mpicc.openmpi -O2 \"$(mpibench --source)\"/*.c -lm -o mpibench.openmpi\n"
         "  mpibench mine.json other.json --compare --html both.html");
}

void print_benchmarks(void)
{
    for (const struct group *group = all_groups(); group->name; group++) {
        printf("%s%s\n", group->name, group->is_optional ? " (only when named)" : "");
        for (const struct benchmark *each = group->benchmarks; each->name; each++)
            printf("  %-26s %s\n", each->name, each->summary);
    }
}

void print_source_folder(void)
{
    char program[PATH_MAX], folder[PATH_MAX];
    if (!realpath("/proc/self/exe", program) ||
        !realpath(format_text("%s/../share/ringmpi/mpibench", dirname(program)), folder))
        refuse("cannot find the source in share/ringmpi/mpibench beside this program's folder: %s\n"
               "  Ask the mpibench that came with RingMPI.",
               strerror(errno));
    puts(folder);
}
