/* Prints the short profile of --summary. */
#include "tools/diagnose/delays.h"
#include "tools/diagnose/formats.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_ROWS = 10, MOST_LATE_RANKS = 3 };

struct figure {
    char text[32];
};

static struct figure with_unit(double value, double step, const char *const *units)
{
    struct figure figure;
    bool is_whole = value < step;
    for (; value >= step && units[1]; units++)
        value /= step;
    int decimals = is_whole || value >= 100 ? 0 : value >= 10 ? 1 : 2;
    snprintf(figure.text, sizeof figure.text, "%.*f %s", decimals, value, *units);
    return figure;
}

static struct figure time_figure(double nanoseconds)
{
    return with_unit(nanoseconds, 1000, (const char *const[]){"ns", "us", "ms", "s", NULL});
}

static struct figure bytes_figure(double bytes)
{
    return with_unit(bytes, KIB, (const char *const[]){"B", "KiB", "MiB", "GiB", "TiB", NULL});
}

struct row {
    const char *call, *place;
    double calls, nanoseconds, waiting, bytes;
};

static int by_name(const void *left, const void *right)
{
    const struct row *a = left;
    const struct row *b = right;
    int order = strcmp(a->call, b->call);
    return order ? order : strcmp(a->place, b->place);
}

static int by_time(const void *left, const void *right)
{
    double a = ((const struct row *)left)->nanoseconds;
    double b = ((const struct row *)right)->nanoseconds;
    return (a < b) - (a > b);
}

static void add_row(struct row *total, struct row row)
{
    total->calls += row.calls;
    total->nanoseconds += row.nanoseconds;
    total->waiting += row.waiting;
    total->bytes += row.bytes;
}

static struct row row_of(const struct recorded_site *site, bool by_line)
{
    return (struct row){site->call,
                        by_line ? site->stack->place : "",
                        (double)site->calls,
                        (double)site->nanoseconds,
                        (double)site->waiting,
                        (double)site->bytes};
}

/* Returns how many rows there are. */
static int gather_rows(struct row *rows, const struct recording *recording, bool by_line)
{
    for (int i = 0; i < recording->site_count; i++)
        rows[i] = row_of(recording->sites[i], by_line);
    qsort(rows, (size_t)recording->site_count, sizeof *rows, by_name);
    int count = 0;
    for (int i = 0; i < recording->site_count; i++)
        if (count > 0 && by_name(&rows[count - 1], &rows[i]) == 0)
            add_row(&rows[count - 1], rows[i]);
        else if (rows[i].calls > 0)
            rows[count++] = rows[i];
    qsort(rows, (size_t)count, sizeof *rows, by_time);
    return count;
}

static void print_table(FILE *out, const struct recording *recording, bool by_line)
{
    struct row *rows = allocate_zeroed((size_t)recording->site_count + 1, sizeof *rows);
    int count = gather_rows(rows, recording, by_line);
    fprintf(out, "  %9s %9s %10s %9s  by %s\n", "time", "waiting", "bytes", "calls",
            by_line ? "source line" : "call");
    for (const struct row *row = rows; row < rows + min64(count, MOST_ROWS); row++)
        fprintf(out, "  %9s %9s %10s %9.0f  %s%s%s\n", time_figure(row->nanoseconds).text,
                time_figure(row->waiting).text, bytes_figure(row->bytes).text, row->calls,
                row->call, by_line ? " at " : "", row->place);
    if (count > MOST_ROWS)
        fprintf(out, "  %40s  and %d more\n", "", count - MOST_ROWS);
    free(rows);
}

static void print_late_rank(FILE *out, const struct recording *recording,
                            const struct delays *delays, int track, double nanoseconds)
{
    const struct delay *longest = delays->items;
    while (longest->late_track != track)
        longest++;
    const struct recorded_site *site = recording->sites[longest->late_site];
    fprintf(out, "  The others waited %s for %s, most of all to reach %s at %s (%s).\n",
            time_figure(nanoseconds).text, recording->tracks[track].name, site->call,
            site->stack->place, lateness_name(longest->kind));
}

static void print_late_ranks(FILE *out, const struct recording *recording)
{
    struct delays delays = delays_find(recording);
    double *caused = allocate_zeroed((size_t)recording->track_count + 1, sizeof *caused);
    for (int64_t i = 0; i < delays.count; i++)
        caused[delays.items[i].late_track] += (double)delays.items[i].nanoseconds;
    /* A rank that cost a tenth of the worst one is not worth a line. */
    double least = 0;
    for (int printed = 0; printed < MOST_LATE_RANKS; printed++) {
        int worst = 0;
        for (int track = 0; track < recording->track_count; track++)
            worst = caused[track] > caused[worst] ? track : worst;
        if (caused[worst] <= least)
            break;
        print_late_rank(out, recording, &delays, worst, caused[worst]);
        least = printed ? least : caused[worst] / 10;
        caused[worst] = 0;
    }
    if (recording->dropped_calls || recording->dropped_messages)
        fprintf(out, "  Who waited for whom is known for the first %" PRId64 " calls only.\n",
                recording->kept_calls);
    free(caused);
    delays_free(&delays);
}

void summary_print(FILE *out, const struct recording *recording)
{
    struct row total = {0};
    double thread_time = 1;
    for (int i = 0; i < recording->site_count; i++)
        add_row(&total, row_of(recording->sites[i], false));
    for (int i = 0; i < recording->track_count; i++)
        thread_time += (double)recording->duration * recording->tracks[i].thread_count;
    fprintf(out,
            "ringmpi: summary: %d rank%s ran for %s%s, %.0f%% of it in MPI and %.0f%% waiting\n",
            recording->track_count, recording->track_count == 1 ? "" : "s",
            time_figure((double)recording->duration).text,
            recording->is_virtual ? " of virtual time" : "", 100 * total.nanoseconds / thread_time,
            100 * total.waiting / thread_time);
    if (recording->shared_cpu_count)
        fprintf(out, "  They shared %d CPU%s, so the waiting includes each other's turns.\n",
                recording->shared_cpu_count, recording->shared_cpu_count == 1 ? "" : "s");
    print_table(out, recording, false);
    print_table(out, recording, true);
    print_late_ranks(out, recording);
}
