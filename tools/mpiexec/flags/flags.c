#include "tools/mpiexec/flags/flags.h"

#include "tools/mpiexec/reading/refusal.h"
#include "tools/mpiexec/reading/text.h"
#include "tools/settings/spelling.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 64 };

const struct flag_group flag_groups[] = {
    {"programs", "Programs", program_flags},
    {"debugging", "Debugging", debugging_flags},
    {"tests", "Test suites", finding_flags},
    {"cluster", "A pretend cluster", cluster_flags},
    {"output", "Input and output", stream_flags},
    {"environment", "Environment", variable_flags},
    {"placement", "Placement", placement_flags},
    {"hosts", "Hosts, which must all be this machine", host_flags},
    {"spellings", "Other spellings, and what they stand for", synonym_flags},
    {"ignored", "Accepted, with nothing to do", idle_flags},
    {0},
};

static const char *without_dashes(const char *name)
{
    return name + (name[0] == '-') + (name[0] == '-' && name[1] == '-');
}

/* Copies the next of a flag's names, and returns the rest, or NULL after the last. */
static const char *next_name(const char *names, char name[LONGEST_NAME])
{
    if (!*names)
        return NULL;
    size_t length = strcspn(names, " ");
    memcpy(name, names, length);
    name[length] = '\0';
    return names + length + (names[length] == ' ');
}

static const struct flag *find_in(const struct flag *table, const char *typed)
{
    char name[LONGEST_NAME];
    for (const struct flag *flag = table; flag->names; flag++)
        for (const char *rest = flag->names; (rest = next_name(rest, name));)
            if (strcmp(without_dashes(typed), without_dashes(name)) == 0)
                return flag;
    return NULL;
}

struct suggestion {
    char name[LONGEST_NAME];
    int distance;
};

static void suggest_from(const struct flag *table, const char *typed, struct suggestion *best)
{
    struct suggestion next;
    for (const struct flag *flag = table; flag->names; flag++) {
        for (const char *rest = flag->names; (rest = next_name(rest, next.name));) {
            next.distance = spelling_distance(typed, without_dashes(next.name));
            if (next.distance < best->distance)
                *best = next;
        }
    }
}

static void refuse_unknown_flag(const char *word)
{
    char typed[LONGEST_NAME];
    snprintf(typed, sizeof typed, "%s", word);
    struct suggestion best = {.distance = INT_MAX};
    for (const struct flag_group *group = flag_groups; group->heading; group++)
        suggest_from(group->flags, without_dashes(typed), &best);
    if (spelling_is_near(without_dashes(typed), without_dashes(best.name)))
        refusal_set(EXIT_USAGE, "%s is not a flag. Did you mean %s?", typed, best.name);
    else
        refusal_set(EXIT_USAGE, "%s is not a flag. `mpiexec --help` lists them.", typed);
}

const struct flag *flag_find(const char *name)
{
    const struct flag *flag = NULL;
    for (const struct flag_group *group = flag_groups; group->heading && !flag; group++)
        flag = find_in(group->flags, name);
    const struct flag *refused = flag ? NULL : find_in(refused_flags, name);
    if (refused)
        refusal_set(EXIT_USAGE, "%s is not supported: %s", name, refused->help);
    else if (!flag)
        refuse_unknown_flag(name);
    return flag;
}

static bool apply(const struct use *use, const struct flag *flag, const char *name,
                  const char *value)
{
    return !flag->apply ||
           flag->apply(&(struct use){use->plan, use->program, flag, name, value, NULL});
}

bool flag_delegate(const struct use *use, const char *name, const char *value)
{
    const struct flag *flag = flag_find(name);
    if (flag && *flag->values && !value)
        return refuse("%s: %s needs =%s", use->name, name, flag->values);
    return flag && apply(use, flag, use->name, value);
}

bool flag_apply_directives(const struct use *use, const struct flag *directives, size_t count,
                           const char *choices)
{
    char *list = copy_string(use->value);
    bool accepted = true;
    for (char *rest = list; accepted && rest;) {
        char *qualifiers = strsep(&rest, ",");
        char *value = strsep(&qualifiers, ":");
        const char *name = strsep(&value, "=");
        const struct flag *directive = text_choose(name, directives, count, sizeof *directives);
        if (directive && (!*directive->values || (value && *value)))
            accepted = apply(use, directive, use->name, value);
        else
            accepted = refuse("%s takes %s, not '%s'", use->name, choices, name);
    }
    free(list);
    return accepted;
}

bool flag_keep(char **place, char *text)
{
    free(*place);
    *place = text;
    return true;
}

struct program_options *flag_options(const struct use *use)
{
    bool is_global = *without_dashes(use->name) == 'g';
    return is_global ? &use->plan->application.common : &use->program->own;
}
