/* Every setting, with its range and its line in the manual. */
#include "shm/settings/settings.h"

#include <limits.h>

static const char *const simd_choices[] = {"baseline", "avx2", "avx512", NULL};
static const char *const copy_choices[] = {"never", "auto", "always", NULL};
static const char *const abi_choices[] = {"auto", "standard", "mpich", "openmpi", NULL};
static const char *const errhandler_choices[] = {"mpi_errors_are_fatal", "mpi_errors_abort",
                                                 "mpi_errors_return", NULL};

const struct setting settings[SETTING_COUNT] = {
    [SETTING_EAGER_LIMIT] = {"RINGMPI_EAGER_LIMIT", SETTING_NUMBER, "64K", 0, 64L * MIB, NULL,
                             "transport", "Longest message that is sent before it is received"},
    [SETTING_BACKLOG_LIMIT] = {"RINGMPI_BACKLOG_LIMIT", SETTING_NUMBER, "64M", MIB, INT_MAX, NULL,
                               "transport", "Bytes of unreceived messages before senders wait"},
    [SETTING_RING_BYTES] = {"RINGMPI_RING_BYTES", SETTING_NUMBER, "0", 0, MIB, NULL, "transport",
                            "Fixed size of each ring; 0 picks by rank count and lets it grow"},
    [SETTING_POOL_BYTES] = {"RINGMPI_POOL_BYTES", SETTING_NUMBER, "0", 0, 256L * MIB, NULL,
                            "transport", "Each rank's pipeline for long messages; 0 picks one"},
    [SETTING_SPIN_MICROSECONDS] = {"RINGMPI_SPIN_MICROSECONDS", SETTING_NUMBER, "1000", 0, INT_MAX,
                                   NULL, "transport",
                                   "How long a rank with its own CPU polls before it sleeps"},
    [SETTING_SIMD] = {"RINGMPI_SIMD", SETTING_CHOICE, "avx512", 0, 0, simd_choices, "transport",
                      "Widest vectors to use: baseline, avx2 or avx512"},
    [SETTING_CORES] = {"RINGMPI_CORES", SETTING_NUMBER, "0", 0, 65536, NULL, "collectives",
                       "Cores to assume when picking algorithms; 0 counts them"},
    [SETTING_ALGORITHM] = {"RINGMPI_ALGORITHM", SETTING_TEXT, "", 0, 0, NULL, "collectives",
                           "Algorithms to force, as COLLECTIVE=NAME,..."},
    [SETTING_TUNING_FILE] = {"RINGMPI_TUNING_FILE", SETTING_TEXT, "", 0, 0, NULL, "collectives",
                             "A file from `mpibench --tune` that picks algorithms"},
    [SETTING_IO_URING] = {"RINGMPI_IO_URING", SETTING_SWITCH, "on", 0, 1, NULL, "files",
                          "Use io_uring for nonblocking file access where it is available"},
    [SETTING_UNIVERSE_SIZE] = {"RINGMPI_UNIVERSE_SIZE", SETTING_NUMBER, "0", 0, INT_MAX, NULL,
                               "processes", "MPI_UNIVERSE_SIZE; 0 derives it from CPUs and ranks"},
    [SETTING_CONNECT_TIMEOUT] =
        {"RINGMPI_CONNECT_TIMEOUT", SETTING_NUMBER, "120", -1, INT_MAX, NULL, "processes",
         "Seconds that MPI_Comm_connect waits for an accept; -1 is no limit"},
    [SETTING_INITIAL_ERRHANDLER] =
        {"RINGMPI_INITIAL_ERRHANDLER", SETTING_CHOICE, "mpi_errors_are_fatal", 0, 0,
         errhandler_choices, "processes",
         "Handler to start with; mpi_errors_return lets failed calls return"},
    [SETTING_DEADLOCK] = {"RINGMPI_DEADLOCK", SETTING_SWITCH, "on", 0, 1, NULL, "debugging",
                          "End a job in which no rank can proceed, with a report"},
    [SETTING_CHECK] = {"RINGMPI_CHECK", SETTING_SWITCH, "off", 0, 1, NULL, "debugging",
                       "Look for incorrect use of MPI, as `mpiexec --check` does"},
    [SETTING_SHUFFLE] = {"RINGMPI_SHUFFLE", SETTING_NUMBER, "-1", -1, INT_MAX, NULL, "debugging",
                         "Seed that varies wildcard matches, as `--shuffle` does; -1 is off"},
    [SETTING_ABI] = {"RINGMPI_ABI", SETTING_CHOICE, "auto", 0, 0, abi_choices, "processes",
                     "Sets `--abi`; auto stands in for whichever MPI a rank loads"},
    [SETTING_CACHE_DOMAINS] = {"RINGMPI_CACHE_DOMAINS", SETTING_NUMBER, "0", 0, 1024, NULL,
                               "collectives", "L3 caches that mpiexec assumes; 0 asks the kernel"},
    [SETTING_FINDINGS] = {"RINGMPI_FINDINGS", SETTING_TEXT, "", 0, 0, NULL, "debugging",
                          "File for the findings: JSON, or by its ending SARIF or JUnit"},
    [SETTING_KEEP_GOING] = {"RINGMPI_KEEP_GOING", SETTING_SWITCH, "off", 0, 1, NULL, "debugging",
                            "Go on after errors of `--check`, and fail at the end"},
    [SETTING_WARNINGS_AS_ERRORS] = {"RINGMPI_WARNINGS_AS_ERRORS", SETTING_SWITCH, "off", 0, 1, NULL,
                                    "debugging", "Treat the warnings of `--check` as errors"},
    [SETTING_SUPPRESS] = {"RINGMPI_SUPPRESS", SETTING_TEXT, "", 0, 0, NULL, "debugging",
                          "File of findings to pass over, with lines of KIND GLOB"},
    [SETTING_PRINT_SUPPRESSIONS] = {"RINGMPI_PRINT_SUPPRESSIONS", SETTING_SWITCH, "off", 0, 1, NULL,
                                    "debugging",
                                    "Print the lines that would suppress what was found"},
    [SETTING_SUMMARY] = {"RINGMPI_SUMMARY", SETTING_SWITCH, "off", 0, 1, NULL, "debugging",
                         "Print a short profile when the job ends"},
    [SETTING_OUTPUT_LIMIT] = {"RINGMPI_OUTPUT_LIMIT", SETTING_NUMBER, "0", 0, INT64_MAX, NULL,
                              "debugging",
                              "Bytes that a rank may print on each stream; 0 is no limit"},
    [SETTING_MEMORY_LIMIT] = {"RINGMPI_MEMORY_LIMIT", SETTING_NUMBER, "0", 0, INT64_MAX, NULL,
                              "debugging", "Bytes of memory that a rank may use; 0 is no limit"},
    [SETTING_KERNEL_COPY] = {"RINGMPI_KERNEL_COPY", SETTING_CHOICE, "auto", 0, 0, copy_choices,
                             "transport",
                             "When long messages use process_vm_readv: never, auto or always"},
};
