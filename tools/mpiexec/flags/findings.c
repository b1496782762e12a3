/* The flags for test suites and graders. Each stands for a setting. */
#include "tools/mpiexec/flags/flags.h"

#include "shm/settings/settings.h"
#include "tools/mpiexec/reading/refusal.h"

#include <ctype.h>
#include <string.h>

/* --keep-going stands for RINGMPI_KEEP_GOING. */
static bool stands_for(const struct flag *flag, const struct setting *setting)
{
    const char *letter = flag->names + strlen("--");
    const char *capital = setting->name + strlen(SETTING_PREFIX);
    while (*letter && *capital == (*letter == '-' ? '_' : toupper(*letter)))
        letter++, capital++;
    return !*letter && !*capital;
}

static bool set(const struct use *use)
{
    enum setting_id id = 0;
    while (!stands_for(use->flag, &settings[id]))
        id++;
    const char *value = *use->flag->values ? use->value : "on";
    if (!*value || !setting_assign(id, value))
        return refuse("%s needs %s, not '%s'", use->name,
                      settings[id].type == SETTING_TEXT ? "a file" : "a size such as 512M", value);
    words_take(&use->plan->application.common.variables,
               format_string("%s=%s", settings[id].name, value));
    return true;
}

const struct flag finding_flags[] = {
    {"--findings", "FILE", set, "Write what was found: JSON, .sarif or JUnit's .xml"},
    {"--keep-going", "", set, "Report each finding once, and fail at the end"},
    {"--warnings-as-errors", "", set, "Let warnings fail the job too"},
    {"--suppress", "FILE", set, "Pass over the findings that lines of KIND GLOB match"},
    {"--print-suppressions", "", set, "Print the lines that would suppress what was found"},
    {"--summary", "", set, "Print a short profile at the end"},
    {"--output-limit", "BYTES", set, "End the job if a rank prints more on one stream"},
    {"--memory-limit", "BYTES", set, "End the job if a rank uses more"},
    {0},
};
