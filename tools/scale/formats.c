#include "tools/scale/formats.h"

#include "tools/writing/quoting.h"

#include <stdlib.h>

extern const char scale_page_opening[], scale_page_closing[];

struct unit {
    const char *name;
    double seconds;
};

/* One for the whole column, in which the shortest time has three digits. */
static struct unit unit_for(const struct study *study)
{
    static const struct unit units[] = {{"s", 1}, {"ms", 1e-3}, {"us", 1e-6}};
    size_t chosen = 0;
    for (int i = 0; i < study->count; i++)
        while (chosen + 1 < ARRAY_LENGTH(units) &&
               study->samples[i].timing.seconds < units[chosen].seconds)
            chosen++;
    return units[chosen];
}

static void print_sentences(FILE *out, char *text)
{
    if (text)
        fprintf(out, "%s\n", text);
    free(text);
}

void study_print_table(FILE *out, const struct study *study)
{
    struct unit unit = unit_for(study);
    print_sentences(out, study_describe(study));
    fputs("  ranks          time  speed-up  efficiency  computing  communicating  waiting\n", out);
    for (const struct sample *run = study->samples; run < study->samples + study->count; run++)
        fprintf(out, "  %5d%c %9.2f %-2s  %8.2f  %9.0f%%  %8.0f%%  %12.0f%%  %6.0f%%\n", run->ranks,
                study_is_crowded(study, run) ? '*' : ' ', run->timing.seconds / unit.seconds,
                unit.name, study_speedup(study, run), 100 * study_efficiency(study, run),
                100 * run->timing.computing, 100 * run->timing.communicating,
                100 * run->timing.waiting);
    print_sentences(out, study_describe_fit(study));
}

static const char *scaling_name(const struct study *study)
{
    return study->is_weak ? "weak" : "strong";
}

void study_write_csv(FILE *out, const void *content)
{
    const struct study *study = content;
    fputs("ringmpi_scale_version,ranks,seconds,speedup,efficiency,computing_seconds,"
          "communicating_seconds,waiting_seconds,scaling,cores,network,command\n",
          out);
    for (const struct sample *run = study->samples; run < study->samples + study->count; run++) {
        struct timing timing = run->timing;
        fprintf(out, "%d,%d,%.9f,%.4f,%.4f,%.9f,%.9f,%.9f,%s,%d,", SCALE_FORMAT_VERSION, run->ranks,
                timing.seconds, study_speedup(study, run), study_efficiency(study, run),
                timing.seconds * timing.computing, timing.seconds * timing.communicating,
                timing.seconds * timing.waiting, scaling_name(study), study->cores);
        csv_text(out, study->network);
        fputc(',', out);
        csv_text(out, run->command);
        fputc('\n', out);
    }
}

static void write_text(FILE *out, const char *key, const char *text)
{
    fprintf(out, ",\n\"%s\":", key);
    json_string(out, text);
}

static void write_sentences(FILE *out, const char *key, char *text)
{
    write_text(out, key, text);
    free(text);
}

static void write_run(FILE *out, const struct study *study, const struct sample *run)
{
    fprintf(out,
            "{\"ranks\":%d,\"seconds\":%.9f,\"speedup\":%.6g,\"efficiency\":%.6g,"
            "\"computing\":%.4f,\"communicating\":%.4f,\"waiting\":%.4f,\"crowded\":%s",
            run->ranks, run->timing.seconds, study_speedup(study, run),
            study_efficiency(study, run), run->timing.computing, run->timing.communicating,
            run->timing.waiting, json_bool(study_is_crowded(study, run)));
    write_text(out, "command", run->command);
    fputc('}', out);
}

void study_write_page(FILE *out, const void *content)
{
    const struct study *study = content;
    struct fit fit = study_fit(study);
    fputs(scale_page_opening, out);
    fprintf(out, "{\"format\":\"ringmpi-scale\",\"version\":%d,\"cores\":%d", SCALE_FORMAT_VERSION,
            study->cores);
    if (fit.exists && fit.serial < 1)
        fprintf(out, ",\"serial\":%.6f", fit.serial);
    write_text(out, "scaling", scaling_name(study));
    write_text(out, "network", study->network);
    write_text(out, "command", study->command);
    write_text(out, "failure", study->failure);
    write_sentences(out, "description", study_describe(study));
    write_sentences(out, "law", study_describe_fit(study));
    write_sentences(out, "crowding", study_describe_crowding(study));
    fputs(",\n\"runs\":[", out);
    for (int i = 0; i < study->count; i++) {
        fprintf(out, "%s\n", json_comma(i));
        write_run(out, study, &study->samples[i]);
    }
    fputs("]}\n", out);
    fputs(scale_page_closing, out);
}
