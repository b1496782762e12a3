#include "tools/settings/mistakes.h"

#include "shm/settings/settings.h"
#include "tools/settings/spelling.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void describe_valid_values(FILE *out, const struct setting *setting)
{
    if (setting->type == SETTING_NUMBER)
        fprintf(out, "a whole number from %" PRId64 " to %" PRId64 ", which may end in K, M or G",
                setting->minimum, setting->maximum);
    if (setting->type == SETTING_SWITCH)
        fputs("on or off", out);
    for (const char *const *choice = setting->choices; choice && *choice; choice++) {
        const char *separator = choice[1] ? ", " : " or ";
        fprintf(out, "%s%s", choice == setting->choices ? "" : separator, *choice);
    }
}

static const char *nearer(const char *name, const char *one, const char *other)
{
    return spelling_distance(name, other) < spelling_distance(name, one) ? other : one;
}

static void describe_unknown_name(FILE *out, const char *name)
{
    const char *nearest = settings[0].name;
    for (enum setting_id id = 0; id < SETTING_COUNT; id++)
        nearest = nearer(name, nearest, settings[id].name);
    for (const char *const *other = setting_namesakes; *other; other++)
        nearest = nearer(name, nearest, *other);
    fprintf(out, "%s is not a setting. ", name);
    if (spelling_is_near(name + strlen(SETTING_PREFIX), nearest + strlen(SETTING_PREFIX)))
        fprintf(out, "Did you mean %s?", nearest);
    else
        fputs("`mpiexec --help` lists them.", out);
}

void setting_explain_mistake(const char *entry)
{
    char *value = make_printable(copy_string(entry));
    char *name = strsep(&value, "=");
    const struct setting *setting = settings;
    while (setting < settings + SETTING_COUNT && strcmp(setting->name, name) != 0)
        setting++;
    fputs("ringmpi: ", stderr);
    if (setting == settings + SETTING_COUNT) {
        describe_unknown_name(stderr, name);
    } else {
        fprintf(stderr, "%s is '%.200s', but must be ", name, value);
        describe_valid_values(stderr, setting);
        fprintf(stderr, ". Using %s.", setting->initial);
    }
    fputc('\n', stderr);
    free(name);
}
