#include "tools/scale/study.h"

/* A law that misses a run by more than this does not explain the curve. */
static const double TOLERATED_ERROR = 0.15;
static const double SMALLEST_SERIAL_SHARE = 0.0005;

bool study_is_crowded(const struct study *study, const struct sample *sample)
{
    return !*study->network && sample->ranks > study->cores;
}

static double ideal_speedup(const struct study *study, const struct sample *sample)
{
    return (double)sample->ranks / study->samples->ranks;
}

double study_speedup(const struct study *study, const struct sample *sample)
{
    double work = study->is_weak ? ideal_speedup(study, sample) : 1;
    return work * study->samples->timing.seconds / sample->timing.seconds;
}

double study_efficiency(const struct study *study, const struct sample *sample)
{
    return study_speedup(study, sample) / ideal_speedup(study, sample);
}

/* Both laws say measured = serial + (1 - serial) * ideal: Gustafson's of the speed-up, and Amdahl's
 * of its inverse. */
struct observation {
    double measured, ideal;
};

static struct observation observe(const struct study *study, const struct sample *sample)
{
    struct observation speedup = {study_speedup(study, sample), ideal_speedup(study, sample)};
    return study->is_weak ? speedup : (struct observation){1 / speedup.measured, 1 / speedup.ideal};
}

static double error_of(const struct study *study, struct observation seen, double serial)
{
    double ratio = (serial + (1 - serial) * seen.ideal) / seen.measured;
    double error = (study->is_weak ? ratio : 1 / ratio) - 1;
    return error < 0 ? -error : error;
}

/* Least squares of the relative errors, so that every run counts alike. */
struct fit study_fit(const struct study *study)
{
    int count = 0;
    double products = 0;
    double squares = 0;
    for (; count < study->count && !study_is_crowded(study, &study->samples[count]); count++) {
        struct observation seen = observe(study, &study->samples[count]);
        double slope = (1 - seen.ideal) / seen.measured;
        products += slope * (1 - seen.ideal / seen.measured);
        squares += slope * slope;
    }
    if (count < 2)
        return (struct fit){0};
    double serial = products / squares;
    struct fit fit = {true, .serial = serial < 0 ? 0 : serial > 1 ? 1 : serial};
    for (int i = 0; i < count; i++) {
        double error = error_of(study, observe(study, &study->samples[i]), fit.serial);
        fit.worst_error = error > fit.worst_error ? error : fit.worst_error;
    }
    return fit;
}

static const char *plural(int count)
{
    return count == 1 ? "" : "s";
}

char *study_describe(const struct study *study)
{
    const char *kind = study->is_weak ? "Weak" : "Strong";
    if (*study->network)
        return format_string("%s scaling in virtual time, on the network %s.", kind,
                             study->network);
    return format_string("%s scaling in real time, on %d core%s.", kind, study->cores,
                         plural(study->cores));
}

char *study_describe_fit(const struct study *study)
{
    struct fit fit = study_fit(study);
    if (!fit.exists)
        return NULL;
    if (fit.serial >= 1)
        return copy_string("More ranks did not help, so no law fits.");
    char *text;
    size_t length;
    FILE *out = string_open(&text, &length);
    int baseline = study->samples->ranks;
    fprintf(out, "%s's law: as if %.1f%% of the time on %d rank%s were serial",
            study->is_weak ? "Gustafson" : "Amdahl", 100 * fit.serial, baseline, plural(baseline));
    if (!study->is_weak && fit.serial >= SMALLEST_SERIAL_SHARE)
        fprintf(out, ", for a speed-up of at most %.*f", fit.serial > 0.1, 1 / fit.serial);
    fputc('.', out);
    if (fit.worst_error > TOLERATED_ERROR)
        fprintf(out, "\nIt misses a run by %.0f%%: the law knows nothing of messages or caches.",
                100 * fit.worst_error);
    string_close(out, &text);
    return text;
}

char *study_describe_crowding(const struct study *study)
{
    if (study->count == 0 || !study_is_crowded(study, &study->samples[study->count - 1]))
        return NULL;
    return format_string("The runs marked * have more ranks than there are cores (%d), so their "
                         "ranks took turns.\nAdd --network infiniband to give each rank a "
                         "pretend core.",
                         study->cores);
}
