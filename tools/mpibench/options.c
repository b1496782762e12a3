#include "options.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_LABEL = 200, MOST_TRIALS = 10000, MOST_MILLISECONDS = 60000, MOST_PERCENT = 100000 };

/* Those below OUTPUT_COUNT are outputs. */
enum flag {
    SIZES = 256,
    RANKS,
    TRIALS,
    TRIAL_TIME,
    MEMORY,
    ALLOC_MEM,
    RACE,
    LABEL,
    TYPE,
    OP,
    COLD,
    OVERLAP,
    COMPARE,
    FAIL_ABOVE,
    LIST,
    SOURCE,
    VERSION,
};

static const struct option flags[] = {
    {"csv", required_argument, NULL, OUTPUT_CSV},
    {"json", required_argument, NULL, OUTPUT_JSON},
    {"html", required_argument, NULL, OUTPUT_HTML},
    {"svg", required_argument, NULL, OUTPUT_SVG},
    {"tune", required_argument, NULL, OUTPUT_TUNING},
    {"sizes", required_argument, NULL, SIZES},
    {"ranks", required_argument, NULL, RANKS},
    {"trials", required_argument, NULL, TRIALS},
    {"time", required_argument, NULL, TRIAL_TIME},
    {"memory", required_argument, NULL, MEMORY},
    {"alloc-mem", no_argument, NULL, ALLOC_MEM},
    {"race", no_argument, NULL, RACE},
    {"label", required_argument, NULL, LABEL},
    {"type", required_argument, NULL, TYPE},
    {"op", required_argument, NULL, OP},
    {"cold", no_argument, NULL, COLD},
    {"overlap", no_argument, NULL, OVERLAP},
    {"compare", no_argument, NULL, COMPARE},
    {"fail-above", required_argument, NULL, FAIL_ABOVE},
    {"source", no_argument, NULL, SOURCE},
    {"list", no_argument, NULL, LIST},
    {"version", no_argument, NULL, VERSION},
    {"quiet", no_argument, NULL, 'q'},
    {"help", no_argument, NULL, 'h'},
    /* It was short for --csv before other flags began with it. */
    {"c", required_argument, NULL, OUTPUT_CSV},
    {0},
};

/* The power of two that an ending such as "K", "KB" or "KiB" stands for, or -1. */
static int shift_of(const char *ending)
{
    static const char prefixes[] = "kmgt";
    const char *prefix = *ending ? strchr(prefixes, tolower((unsigned char)*ending)) : NULL;
    const char *rest = prefix ? ending + 1 : ending;
    if (*rest && strcasecmp(rest, "B") != 0 && !(prefix && strcasecmp(rest, "iB") == 0))
        return -1;
    return prefix ? 10 * (int)(prefix - prefixes + 1) : 0;
}

static int64_t parse_number(const char *flag, char *text, int64_t least, int64_t most)
{
    text = trim(text);
    char *ending;
    errno = 0;
    int64_t number = strtoll(text, &ending, 10);
    int shift = shift_of(trim(ending));
    if (!isdigit((unsigned char)*text) || errno || shift < 0 || number > most >> shift ||
        number << shift < least)
        refuse("--%s: '%s' is not a whole number from %" PRId64 " to %" PRId64, flag, text, least,
               most);
    return number << shift;
}

/* Items are NUMBER, FIRST:LAST or FIRST:LAST:FACTOR. */
static void parse_numbers(struct numbers *numbers, const char *flag, char *list, int64_t least,
                          int64_t most)
{
    for (char *item; (item = strsep(&list, ","));) {
        int64_t first = parse_number(flag, strsep(&item, ":"), least, most);
        int64_t last = item ? parse_number(flag, strsep(&item, ":"), first, most) : first;
        numbers_add_range(numbers, first, last, item ? parse_number(flag, item, 2, GIB) : 2);
    }
}

static double parse_milliseconds(const char *text)
{
    char *end;
    double milliseconds = strtod(text, &end);
    if (end == text || *end || !(milliseconds >= 0 && milliseconds <= MOST_MILLISECONDS))
        refuse("--time: '%s' is not a number of milliseconds from 0 to %d", text,
               MOST_MILLISECONDS);
    return milliseconds / 1000;
}

static double parse_percent(const char *text)
{
    char *end;
    double percent = strtod(text, &end);
    if (end == text || (*end && strcmp(end, "%") != 0) ||
        !(percent >= 0 && percent <= MOST_PERCENT))
        refuse("--fail-above: '%s' is not a percentage from 0 to %d", text, MOST_PERCENT);
    return percent;
}

static const char *parse_label(char *text)
{
    text = trim(text);
    if (!*text || strlen(text) > LONGEST_LABEL || !is_plain_text(text))
        refuse("--label: give one line of UTF-8 text, of 1 to %d bytes", LONGEST_LABEL);
    return text;
}

static bool is_known_name(const char *name)
{
    for (const struct group *group = all_groups(); group->name; group++)
        if (strcasecmp(name, group->name) == 0)
            return true;
    return strcasecmp(name, "all") == 0 || find_benchmark(name);
}

/* With the file's name left out, the next word would be written to. */
static void set_output(struct options *options, const struct option *flag, const char *path)
{
    bool holds_results = flag->val == OUTPUT_CSV || flag->val == OUTPUT_JSON;
    bool looks_like_results = has_suffix(path, ".csv") || has_suffix(path, ".json");
    if (!*path || (*path == '-' && path[1]) || is_known_name(path) ||
        (looks_like_results && !holds_results))
        refuse("--%s needs the name of a file to write, and '%s' looks like something else",
               flag->name, path);
    if (options->outputs[flag->val])
        refuse("--%s may be given only once", flag->name);
    options->outputs[flag->val] = path;
}

static void take_flag(struct options *options, int flag, char *value)
{
    switch (flag) {
    case SIZES:
        parse_numbers(&options->sizes, "sizes", value, 0, GIB);
        break;
    case RANKS:
        parse_numbers(&options->ranks, "ranks", value, 1, INT_MAX);
        break;
    case TRIALS:
        options->trials = (int)parse_number("trials", value, 1, MOST_TRIALS);
        break;
    case TRIAL_TIME:
        options->trial_seconds = parse_milliseconds(value);
        break;
    case MEMORY:
        options->memory = parse_number("memory", value, 1, INT64_MAX);
        break;
    case LABEL:
        options->label = parse_label(value);
        break;
    case TYPE:
        options->element = options->reduction.element = find_element(value);
        break;
    case OP:
        options->reduction.operation = find_operation(value);
        options->has_op = true;
        break;
    case FAIL_ABOVE:
        options->tolerance = parse_percent(value);
        options->compares = options->has_tolerance = true;
        break;
    default:
        options->is_cold |= flag == COLD;
        options->measures_overlap |= flag == OVERLAP;
        options->compares |= flag == COMPARE;
        options->wants_source |= flag == SOURCE;
        options->uses_alloc_mem |= flag == ALLOC_MEM;
        options->races |= flag == RACE;
        options->wants_list |= flag == LIST;
        options->wants_version |= flag == VERSION;
        options->is_quiet |= flag == 'q';
        options->wants_help |= flag == 'h';
    }
}

static void take_operand(struct options *options, char *word)
{
    if (strpbrk(word, "./")) {
        words_add(&options->inputs, word);
        return;
    }
    for (char *name; (name = strsep(&word, ","));) {
        if (!is_known_name(name))
            refuse("there is no benchmark '%s'\n  `mpibench --list` shows them all. To read a "
                   "file of that name, write ./%s.",
                   name, name);
        words_add(&options->names, name);
    }
}

static void settle_reduction(struct reduction *reduction)
{
    if (!reduction->operation)
        reduction->operation = find_operation("sum");
    if (!reduction->element)
        reduction->element = find_element(reduction->operation->kinds & REAL ? "double" : "int");
    if (!reduction_is_allowed(*reduction))
        refuse("MPI does not define --op %s on --type %s", reduction->operation->name,
               reduction->element->name);
}

static void refuse_mixed_modes(const struct options *options)
{
    if (options->inputs.count == 0 && options->compares)
        refuse("--compare and --fail-above need result files\n"
               "  Save each run with --json FILE, and give the baseline's file first.");
    if (options->inputs.count > 0 && options->label)
        refuse("--label names new results, and these come from files");
    if (options->inputs.count > 0 &&
        (options->element || options->has_op || options->is_cold || options->measures_overlap))
        refuse("--type, --op, --cold and --overlap are for new results, and these come from files");
}

void options_parse(struct options *options, int argc, char **argv)
{
    *options = (struct options){.trials = 9, .trial_seconds = 0.003, .memory = 2 * (int64_t)GIB};
    for (int flag, index; (flag = getopt_long(argc, argv, ":hq", flags, &index)) != -1;) {
        if (flag == ':')
            refuse("%s needs a value", argv[optind - 1]);
        if (flag == '?')
            refuse("there is no option '%s'\n  `mpibench --help` shows them all.",
                   optopt > 0 && optopt < SIZES ? format_text("-%c", optopt) : argv[optind - 1]);
        if (flag < OUTPUT_COUNT)
            set_output(options, &flags[index], optarg);
        else
            take_flag(options, flag, optarg);
    }
    for (int i = optind; i < argc; i++)
        take_operand(options, argv[i]);
    options->races |= options->outputs[OUTPUT_TUNING] != NULL;
    refuse_mixed_modes(options);
    settle_reduction(&options->reduction);
    if (options->measures_overlap && options->names.count == 0)
        words_add(&options->names, "nonblocking");
}

bool options_select(const struct options *options, const struct benchmark *benchmark)
{
    const struct group *group = group_of(benchmark);
    for (int i = 0; i < options->names.count; i++) {
        const char *name = options->names.items[i];
        if (strcasecmp(name, benchmark->name) == 0 || strcasecmp(name, group->name) == 0 ||
            strcasecmp(name, "all") == 0)
            return true;
    }
    return options->names.count == 0 && !group->is_optional;
}
