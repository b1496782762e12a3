/* What the command line asks for. */
#pragma once

#include "tools/diagnose/diagnose.h"
#include "tools/mpiexec/placement/hosts.h"
#include "tools/mpiexec/placement/placement.h"
#include "tools/mpiexec/plan/scaling.h"
#include "tools/mpiexec/reading/words.h"

enum { NO_RANK = -1, ALL_RANKS = -2 };

/* The flags that may be given for one program or for all. */
struct program_options {
    char *directory;
    struct words variables; /* NAME=VALUE, or the NAME of one to remove */
    bool inherits_nothing;
};

struct program {
    struct words command;
    int count;
    struct hosts hosts;
    char *search_path;
    struct program_options own;
};

/* The programs that make up one MPI_COMM_WORLD. */
struct application {
    struct program *programs;
    int program_count;
    struct program_options common;
};

enum { CHANNEL_OUT, CHANNEL_ERROR, CHANNEL_COUNT };

/* The patterns are NULL, or text for pattern_expand(). */
struct output_options {
    char *tag_patterns[CHANNEL_COUNT];
    char *file_patterns[CHANNEL_COUNT];
    bool merged, has_timestamps;
};

/* What to print before the job starts. */
struct display {
    bool allocation, topology, map, bindings, transport;
};

/* In the order of the choices of RINGMPI_ABI. */
enum abi { ABI_UNSTATED, ABI_STANDARD, ABI_MPICH, ABI_OPENMPI };
enum action { ACTION_RUN, ACTION_HELP, ACTION_VERSION };

struct plan {
    enum action action;
    struct application application;
    struct hosts hosts;
    int ranks_per_host;
    struct placement placement;
    cpu_set_t *bindings; /* for each rank, or NULL */
    struct display display;
    bool launches_nothing;
    struct output_options output;
    int input_rank, debugged_rank;
    enum abi abi;
    bool has_abi; /* from a flag, which wins over the setting */
    bool debugs_failure;
    bool prints_exit_codes;
    bool outlives_failures; /* a rank that fails does not end the others */
    double timeout_seconds;
    char *trace_file, *report_file, *pid_file;
    struct scaling scaling;
    /* As in diagnose_options. */
    void (*read_recording)(const struct recording *recording);
    world_hook *prepare_world, *read_world;
};

void plan_init(struct plan *plan);
void plan_free(struct plan *plan);

/* Gives every program its count and every rank its CPUs, and checks what no single flag can. */
bool plan_complete(struct plan *plan);

/* Under --scale, gives a complete plan one of its sizes. Or refuses. */
bool plan_resize(struct plan *plan, int size);

/* As the hosts state them, or else one for each core. */
int plan_slots(const struct plan *plan);

/* Moves `program` to the end of the application, and leaves it empty. */
void application_add(struct application *application, struct program *program);
int64_t application_size(const struct application *application);
bool application_check_size(const struct application *application);
void application_free(struct application *application);
void program_free(struct program *program);
