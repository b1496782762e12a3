/* mpibench measures any MPI, and plots results. See docs/benchmarking.md.
 *
 * To build it for another MPI:  mpicc -O2 *.c -lm -o mpibench */
#include "circumstances.h"
#include "comparison.h"
#include "input.h"
#include "output.h"
#include "sweep.h"

#include <locale.h>
#include <stdlib.h>

enum { EXIT_REGRESSION = 3 };

static void print_information(const struct options *options)
{
    if (options->wants_help)
        print_help();
    else if (options->wants_list)
        print_benchmarks();
    else if (options->wants_source)
        print_source_folder();
    else
        printf("mpibench, format version %d, on %s\n", RESULTS_VERSION, library_name());
}

/* Returns the exit status. */
static int measure_or_read(const struct options *options)
{
    static struct results results;
    output_check_paths(options);
    if (options->inputs.count == 0)
        sweep(options, &results);
    else if (world_rank() == 0)
        input_read_all(options, &results);
    if (world_rank() != 0)
        return EXIT_SUCCESS;
    output_write_all(options, &results);
    if (options->inputs.count == 0 || output_shows_table(options))
        results_warn_of_spread(&results);
    bool has_regressed =
        options->has_tolerance && report_regressions(&results, options->tolerance) > 0;
    return has_regressed ? EXIT_REGRESSION : EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    setlocale(LC_CTYPE, "C.UTF-8");
    static struct options options;
    options_parse(&options, argc, argv);
    int status = EXIT_SUCCESS;
    if (!options.wants_help && !options.wants_list && !options.wants_version &&
        !options.wants_source)
        status = measure_or_read(&options);
    else if (world_rank() == 0)
        print_information(&options);
    MPI_Finalize();
    return status;
}
