#include "output.h"

#include "comparison.h"
#include "formats.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static results_writer *const writers[OUTPUT_COUNT] = {
    [OUTPUT_CSV] = csv_write, [OUTPUT_JSON] = json_write,     [OUTPUT_HTML] = html_write,
    [OUTPUT_SVG] = svg_write, [OUTPUT_TUNING] = tuning_write,
};

static bool is_standard_output(const char *path)
{
    return path && strcmp(path, "-") == 0;
}

/* Returns 0 or an errno, and creates nothing. */
static int obstacle_to_writing(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0)
        return S_ISDIR(status.st_mode) ? EISDIR : access(path, W_OK) == 0 ? 0 : errno;
    if (errno != ENOENT || has_suffix(path, "/"))
        return errno;
    return access(dirname(format_text("%s", path)), W_OK) == 0 ? 0 : errno;
}

static bool are_same_file(const char *first, const char *second)
{
    struct stat a, b;
    return strcmp(first, second) == 0 || (stat(first, &a) == 0 && stat(second, &b) == 0 &&
                                          a.st_dev == b.st_dev && a.st_ino == b.st_ino);
}

static const char *find_mistake(const struct options *options, enum output output)
{
    const char *path = options->outputs[output];
    for (enum output other = 0; other < output; other++)
        if (options->outputs[other] && are_same_file(path, options->outputs[other]))
            return format_text("two outputs cannot both go to %s", path);
    for (int i = 0; i < options->inputs.count; i++)
        if (are_same_file(path, options->inputs.items[i]))
            return format_text("%s is both read and written\n  Write to another file.", path);
    int error = is_standard_output(path) ? 0 : obstacle_to_writing(path);
    return error ? format_text("cannot write %s: %s", path, strerror(error)) : NULL;
}

void output_check_paths(const struct options *options)
{
    const char *mistake = NULL;
    for (enum output output = 0; output < OUTPUT_COUNT && !mistake; output++)
        if (world_rank() == 0 && options->outputs[output])
            mistake = find_mistake(options, output);
    int has_mistake = mistake != NULL;
    MPI_Bcast(&has_mistake, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (has_mistake)
        refuse("%s", mistake ? mistake : "");
}

bool output_shows_table(const struct options *options)
{
    bool has_output = false;
    for (enum output output = 0; output < OUTPUT_COUNT; output++) {
        if (is_standard_output(options->outputs[output]))
            return false;
        has_output |= options->outputs[output] != NULL;
    }
    return options->inputs.count == 0 || options->compares || !has_output;
}

/* Returns false with errno set. A writer may refuse, so the file is opened only afterwards. */
static bool write_file(const char *path, results_writer *writer, const struct results *results)
{
    char *text;
    size_t bytes;
    FILE *memory = need_memory(open_memstream(&text, &bytes));
    writer(memory, results);
    fclose(memory);
    FILE *file = is_standard_output(path) ? stdout : fopen(path, "w");
    bool is_written = file && fwrite(text, 1, bytes, file) == bytes;
    if (file)
        is_written &= (file == stdout ? fflush(file) : fclose(file)) == 0;
    free(text);
    return is_written;
}

static bool can_be_rewritten(const char *path)
{
    struct stat status;
    return !is_standard_output(path) && (lstat(path, &status) != 0 || S_ISREG(status.st_mode));
}

void output_save_so_far(const struct options *options, const struct results *results)
{
    for (enum output output = OUTPUT_CSV; output <= OUTPUT_JSON; output++) {
        const char *path = options->outputs[output];
        if (path && results->count > 0 && can_be_rewritten(path) &&
            !write_file(path, writers[output], results))
            abort_job("cannot write %s: %s", path, strerror(errno));
    }
}

static void write_tables_and_comparison(FILE *file, const struct results *results)
{
    table_write(file, results);
    struct comparison comparison = comparison_of(results);
    if (comparison.cases.count > 0) {
        fputc('\n', file);
        comparison_write(file, results);
    }
    comparison_free(&comparison);
}

void output_write_all(const struct options *options, const struct results *results)
{
    if (results->count == 0)
        refuse("nothing was measured");
    results_writer *table = options->compares ? comparison_write : write_tables_and_comparison;
    if (options->inputs.count > 0 && output_shows_table(options) &&
        !write_file("-", table, results))
        refuse("cannot write the table: %s", strerror(errno));
    for (enum output output = 0; output < OUTPUT_COUNT; output++) {
        const char *path = options->outputs[output];
        if (path && !write_file(path, writers[output], results))
            refuse("cannot write %s: %s", path, strerror(errno));
    }
}
