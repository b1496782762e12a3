#include "tools/mpiexec/flags/command_line.h"

#include "tools/mpiexec/flags/flags.h"
#include "tools/mpiexec/reading/refusal.h"
#include "tools/mpiexec/reading/text.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static bool in_config_file;
static int config_line_count;

/* MPICH takes NAME=VALUE in place of NAME VALUE. */
static bool needs_second_value(const struct flag *flag, const char *value)
{
    return strchr(flag->values, ' ') && !(flag->apply && strchr(value, '='));
}

static const char *take_word(char *const **words)
{
    return **words ? *(*words)++ : NULL;
}

static bool apply_flag(struct use *use, char *const **words)
{
    const struct flag *flag = use->flag = flag_find(use->name);
    if (!flag)
        return false;
    if (!*flag->values && use->value)
        return refuse("%s takes no value", use->name);
    if (*flag->values) {
        if (!use->value)
            use->value = take_word(words);
        if (!use->value ||
            (needs_second_value(flag, use->value) && !(use->second_value = take_word(words))))
            return refuse("%s must be followed by %s", use->name, flag->values);
    }
    return !flag->apply || flag->apply(use);
}

static bool read_flag(struct plan *plan, struct program *program, char *const **words)
{
    char *name = copy_string(*(*words)++);
    char *value = name;
    strsep(&value, "=");
    bool accepted = apply_flag(&(struct use){plan, program, NULL, name, value, NULL}, words);
    free(name);
    return accepted;
}

static bool ends_section(const char *word)
{
    return !word || strcmp(word, ":") == 0;
}

/* Word processors and PDF files turn a hyphen into one of these. */
static bool starts_with_typeset_dash(const char *word)
{
    static const char *const dashes[] = {u8"\u2010", u8"\u2011", u8"\u2013", u8"\u2014",
                                         u8"\u2212"};
    for (size_t i = 0; i < ARRAY_LENGTH(dashes); i++)
        if (strncmp(word, dashes[i], strlen(dashes[i])) == 0)
            return true;
    return false;
}

/* Reads "FLAG... PROGRAM ARGUMENT...". Flags with no program after them go on to the next. */
static bool read_section(struct plan *plan, struct program *program, char *const **words)
{
    while (!ends_section(**words) && ***words == '-' && plan->action == ACTION_RUN) {
        if (strcmp(**words, "--") == 0) {
            ++*words;
            break;
        }
        if (!read_flag(plan, program, words))
            return false;
    }
    if (**words && starts_with_typeset_dash(**words))
        return refuse("%s starts with a typeset dash. Type it again with a plain -.", **words);
    while (!ends_section(**words))
        words_add(&program->command, *(*words)++);
    if (program->command.count > 0)
        application_add(&plan->application, program);
    else if (program->count && plan->action == ACTION_RUN)
        return refuse("-n %d is not followed by a program to run", program->count);
    return true;
}

/* What stands before no program, such as `-wdir FOLDER -configfile FILE`, holds for all. */
static void make_common(struct plan *plan, struct program *leftover)
{
    struct program_options *common = &plan->application.common;
    words_add_all(&common->variables, leftover->own.variables.items);
    common->inherits_nothing |= leftover->own.inherits_nothing;
    if (leftover->own.directory) {
        free(common->directory);
        common->directory = copy_string(leftover->own.directory);
    }
    if (leftover->hosts.count > 0)
        plan->hosts = leftover->hosts;
}

static bool read_sections(struct plan *plan, char *const *words)
{
    struct program program = {0};
    bool accepted;
    do
        accepted = read_section(plan, &program, &words);
    while (accepted && take_word(&words));
    make_common(plan, &program);
    program_free(&program);
    return accepted;
}

bool command_line_read_config_line(const struct words *line, void *plan)
{
    config_line_count++;
    in_config_file = true;
    bool accepted = read_sections(plan, line->items);
    in_config_file = false;
    return accepted;
}

bool command_line_read_config(struct plan *plan, const char *path)
{
    if (in_config_file)
        return refuse("a config file cannot name another");
    config_line_count = 0;
    if (!text_read_file(path, command_line_read_config_line, plan))
        return false;
    return config_line_count > 0 ||
           refuse("%s is empty. Write a line such as `-n 4 ./program` in it.", path);
}

bool command_line_read_seconds(const char *source, const char *text, double *seconds)
{
    char *end;
    *seconds = strtod(text, &end);
    /* Open MPI writes DAYS:HOURS:MINUTES:SECONDS, with as many fields as are needed. */
    int colons = 0;
    for (const char *at = text; (at = strchr(at, ':')); at++)
        colons++;
    for (; colons > 0 && colons <= 3 && *end == ':' && isdigit((unsigned char)end[1]); colons--)
        *seconds = *seconds * (colons == 3 ? 24 : 60) + strtod(end + 1, &end);
    return (end != text && !*end && *seconds >= 0 && *seconds <= INT_MAX) ||
           refuse("%s needs a number of seconds, not '%s'", source, text);
}

static bool read_default_timeout(struct plan *plan)
{
    const char *text = getenv("MPIEXEC_TIMEOUT");
    if (plan->timeout_seconds >= 0)
        return true;
    plan->timeout_seconds = 0;
    /* MPICH writes "no limit" as -1. */
    return !text || !*text || strcmp(text, "-1") == 0 ||
           command_line_read_seconds("MPIEXEC_TIMEOUT", text, &plan->timeout_seconds);
}

bool command_line_read(struct plan *plan, char *const *arguments)
{
    if (!read_sections(plan, arguments))
        return false;
    return plan->action != ACTION_RUN || (read_default_timeout(plan) && plan_complete(plan));
}
