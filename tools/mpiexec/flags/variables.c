/* The flags that shape the ranks' environment. */
#include "tools/mpiexec/flags/flags.h"

#include "tools/mpiexec/plan/environment.h"
#include "tools/mpiexec/reading/refusal.h"
#include "tools/mpiexec/reading/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Open MPI's flags hold for all programs if they stand before the first. */
static struct program_options *options_by_position(const struct use *use)
{
    struct application *application = &use->plan->application;
    return application->program_count == 0 ? &application->common : &use->program->own;
}

/* Whether the variable `entry` is the one that `name` means, or one of those that "PREFIX*" does.
 */
static bool is_named(const char *entry, const char *name)
{
    size_t length = strcspn(name, "*");
    return strncmp(entry, name, length) == 0 && strchr(entry, '=') &&
           (name[length] || entry[length] == '=');
}

static bool check_name(const char *text)
{
    return (*text && *text != '=') ||
           refuse("'%s' does not start with the name of a variable", text);
}

/* `text` is NAME=VALUE, or names variables of our own. */
static bool pass_on(struct program_options *options, const char *text)
{
    if (!check_name(text))
        return false;
    if (strchr(text, '=')) {
        words_add(&options->variables, text);
        return true;
    }
    for (char **entry = environ; *entry; entry++)
        if (is_named(*entry, text) && !environment_is_of_enclosing_job(*entry))
            words_add(&options->variables, *entry);
    return true;
}

static bool pass_on_each(struct program_options *options, const char *list, const char *separator)
{
    char *copy = copy_string(list);
    bool accepted = true;
    char *rest = copy;
    for (char *text; accepted && (text = strtok_r(rest, separator, &rest));)
        accepted = pass_on(options, text);
    free(copy);
    return accepted;
}

static bool export_variable(const struct use *use)
{
    return pass_on(options_by_position(use), use->value);
}

static bool set_variable(const struct use *use)
{
    if (!use->second_value)
        return pass_on(flag_options(use), use->value);
    char *assignment = format_string("%s=%s", use->value, use->second_value);
    bool accepted = pass_on(flag_options(use), assignment);
    free(assignment);
    return accepted;
}

static bool unset_variable(const struct use *use)
{
    struct words *variables = &options_by_position(use)->variables;
    if (!check_name(use->value) || strchr(use->value, '='))
        return refuse("%s needs the name of a variable, not '%s'", use->name, use->value);
    words_add(variables, use->value);
    for (char **entry = environ; strchr(use->value, '*') && *entry; entry++)
        if (is_named(*entry, use->value))
            words_take(variables, format_string("%.*s", (int)strcspn(*entry, "="), *entry));
    return true;
}

/* What the variable is after `changes`, if it was `value`. */
static const char *value_after(const struct words *changes, const char *name, const char *value)
{
    for (int i = 0; i < changes->count; i++) {
        if (is_named(changes->items[i], name))
            value = strchr(changes->items[i], '=') + 1;
        else if (strcmp(changes->items[i], name) == 0)
            value = NULL;
    }
    return value;
}

static bool extend_variable(const struct use *use, bool at_front)
{
    enum { LONGEST_VARIABLE = 128 * KIB }; /* that the kernel passes to a program */
    const char *bracket = strchr(use->value, '[');
    const char *added = use->second_value;
    if (!added || !bracket || bracket == use->value || strlen(bracket) != strlen("[:]"))
        return refuse("%s needs a name with its separator, and a value, as in 'PATH[:]' /opt/bin",
                      use->name);
    struct words *variables = &options_by_position(use)->variables;
    char *name = format_string("%.*s", (int)(bracket - use->value), use->value);
    const char *old = value_after(&use->plan->application.common.variables, name, getenv(name));
    old = value_after(variables, name, old);
    char *assignment = !old || !*old ? format_string("%s=%s", name, added)
                                     : format_string("%s=%s%c%s", name, at_front ? added : old,
                                                     bracket[1], at_front ? old : added);
    words_take(variables, assignment);
    free(name);
    return strlen(assignment) < LONGEST_VARIABLE ||
           refuse("%s makes %s longer than the limit of 128 KiB", use->name, use->value);
}

static bool append_to_variable(const struct use *use)
{
    return extend_variable(use, false);
}

static bool prepend_to_variable(const struct use *use)
{
    return extend_variable(use, true);
}

static bool inherit_nothing(const struct use *use)
{
    flag_options(use)->inherits_nothing = true;
    return true;
}

static bool inherit_listed(const struct use *use)
{
    return inherit_nothing(use) && pass_on_each(flag_options(use), use->value, ",");
}

static bool take_parameter(struct program_options *options, const char *key, const char *value)
{
    return strcmp(key, "mca_base_env_list") != 0 || !value || pass_on_each(options, value, ";");
}

static bool set_parameter(const struct use *use)
{
    return take_parameter(options_by_position(use), use->value, use->second_value);
}

static bool read_tune_line(const struct words *line, void *options)
{
    bool accepted = true;
    for (int i = 0; accepted && i + 1 < line->count; i++) {
        const char *word = line->items[i];
        if (strcmp(word, "-x") == 0 || strcmp(word, "--x") == 0)
            accepted = pass_on(options, line->items[++i]);
        else if (strcmp(line->items[i + 1], "=") == 0)
            accepted = take_parameter(options, word, line->items[i + 2]);
        else
            accepted = take_parameter(options, word, line->items[i + 1]);
    }
    return accepted;
}

static bool read_tune_files(const struct use *use)
{
    char *paths = copy_string(use->value);
    bool accepted = true;
    for (char *rest = paths; accepted && rest;)
        accepted = text_read_file(strsep(&rest, ","), read_tune_line, options_by_position(use));
    free(paths);
    return accepted;
}

const struct flag variable_flags[] = {
    {"-x --set-env", "NAME[=VALUE]", export_variable,
     "Set a variable; after a ':', for one program"},
    {"--unset-env", "NAME", unset_variable, "Remove a variable; NAME may end in *"},
    {"--append-env", "NAME[:] VALUE", append_to_variable, "Add to a list, with that separator"},
    {"--prepend-env", "NAME[:] VALUE", prepend_to_variable, "The same, at its front"},
    {"-env -genv", "NAME VALUE", set_variable, "Set a variable for one program, or for all"},
    {"-envall -genvall", "", NULL, "Pass on every variable, which is the default"},
    {"-envlist -genvlist", "NAME,...", inherit_listed, "Pass on only these variables"},
    {"-envnone -genvnone", "", inherit_nothing, "Pass on no variable"},
    {"--mca --gmca", "KEY VALUE", set_parameter, "Only mca_base_env_list has a meaning here"},
    {"--tune", "FILE,...", read_tune_files, "Take the -x flags from Open MPI's tune files"},
    {0},
};
