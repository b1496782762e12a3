/* The runs of one job at several sizes, and the figures that follow from their times. */
#pragma once

#include "tools/scale/timing.h"

struct sample {
    int ranks;
    char *command; /* with its arguments filled in */
    struct timing timing;
};

struct study {
    char *command;
    const char *network; /* empty in real time */
    int cores;
    bool is_weak;
    char *failure;          /* why the study ended early, or NULL */
    struct sample *samples; /* in rising order of ranks; the first is the baseline */
    int count;
};

/* Amdahl's law, or for weak scaling Gustafson's, fitted to the runs that are not crowded. */
struct fit {
    bool exists;        /* it takes two such runs */
    double serial;      /* the share of the baseline's time that more ranks do not help with */
    double worst_error; /* of the law's speed-up, relative to a run's */
};

/* Whether its ranks took turns on the cores, in real time. */
bool study_is_crowded(const struct study *study, const struct sample *sample);

/* Work in a second, over the baseline's. In weak scaling the work grows with the ranks. */
double study_speedup(const struct study *study, const struct sample *sample);
double study_efficiency(const struct study *study, const struct sample *sample);

struct fit study_fit(const struct study *study);

/* These are allocated sentences, or NULL where there is nothing to say. */
char *study_describe(const struct study *study);
char *study_describe_fit(const struct study *study);
char *study_describe_crowding(const struct study *study);
