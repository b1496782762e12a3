/* Reads and checks the settings' values. */
#include "shm/settings/settings.h"

#include "shm/os/self.h"
#include "shm/settings/spelling.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define PREFIX "RINGMPI_"
/* The launcher and the library talk to each other through names that start like this. */
#define INTERNAL_PREFIX "RINGMPI_JOB"

/* Variables that the launcher sets for scripts, or that the compiler wrappers read. */
static const char *const other_names[] = {"RINGMPI_RANK", "RINGMPI_SIZE", "RINGMPI_CC",
                                          "RINGMPI_CXX", "RINGMPI_FC"};

static struct {
    int64_t number;
    char *text;
} values[SETTING_COUNT];

static bool parse_choice(const char *const *choices, const char *text, int64_t *number)
{
    for (*number = 0; choices[*number]; ++*number)
        if (strcasecmp(text, choices[*number]) == 0)
            return true;
    return false;
}

static bool parse_switch(const char *text, int64_t *number)
{
    static const char *const words[] = {"0", "1", "off", "on", "no", "yes", "false", "true", NULL};
    bool known = parse_choice(words, text, number);
    *number %= 2;
    return known;
}

static bool parse_number(const struct setting *setting, const char *text, int64_t *number)
{
    static const char *const suffixes[] = {"", "K", "M", "G", NULL};
    char *end;
    int64_t power;
    errno = 0;
    *number = strtoll(text, &end, 10);
    if (errno || end == text || !parse_choice(suffixes, end, &power))
        return false;
    if (__builtin_mul_overflow(*number, (int64_t)1 << (10 * power), number))
        return false;
    return *number >= setting->minimum && *number <= setting->maximum;
}

static bool parse(const struct setting *setting, const char *text, int64_t *number)
{
    *number = 0;
    if (setting->type == SETTING_NUMBER)
        return parse_number(setting, text, number);
    if (setting->type == SETTING_SWITCH)
        return parse_switch(text, number);
    return setting->type == SETTING_TEXT || parse_choice(setting->choices, text, number);
}

static bool store(enum setting_id id, const char *text)
{
    int64_t number;
    if (!parse(&settings[id], text, &number))
        return false;
    char *copy = copy_string(text);
    free(values[id].text);
    values[id].text = copy;
    values[id].number = number;
    return true;
}

static void read_environment(void)
{
    for (enum setting_id id = 0; id < SETTING_COUNT; id++) {
        const char *text = getenv(settings[id].name);
        if (!text || !store(id, text))
            store(id, settings[id].initial);
    }
}

static void load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_environment);
}

int64_t setting_number(enum setting_id id)
{
    load();
    return values[id].number;
}

const char *setting_text(enum setting_id id)
{
    load();
    return values[id].text;
}

bool setting_assign(enum setting_id id, const char *text)
{
    load();
    return store(id, text);
}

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

static char *describe_bad_value(const struct setting *setting, const char *value)
{
    char *message;
    size_t length;
    FILE *out = string_open(&message, &length);
    fprintf(out, "%s is '%.200s', but must be ", setting->name, value);
    describe_valid_values(out, setting);
    fprintf(out, ". Using %s.", setting->initial);
    string_close(out, &message);
    return make_printable(message);
}

static const char *nearest_name(const char *name)
{
    const char *nearest = settings[0].name;
    for (size_t i = 1; i < SETTING_COUNT + ARRAY_LENGTH(other_names); i++) {
        const char *known = i < SETTING_COUNT ? settings[i].name : other_names[i - SETTING_COUNT];
        if (spelling_distance(name, known) < spelling_distance(name, nearest))
            nearest = known;
    }
    return nearest;
}

static char *check_variable(const char *name, const char *text)
{
    int64_t number;
    for (const struct setting *setting = settings; setting < settings + SETTING_COUNT; setting++) {
        if (strcmp(name, setting->name) != 0)
            continue;
        return !*text || parse(setting, text, &number) ? NULL : describe_bad_value(setting, text);
    }
    for (size_t i = 0; i < ARRAY_LENGTH(other_names); i++)
        if (strcmp(name, other_names[i]) == 0)
            return NULL;
    const char *nearest = nearest_name(name);
    if (!spelling_is_near(name + strlen(PREFIX), nearest + strlen(PREFIX)))
        return format_string("%s is not a setting. `mpiexec --help` lists them.", name);
    return format_string("%s is not a setting. Did you mean %s?", name, nearest);
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

char *settings_find_mistake(void)
{
    char *mistake = NULL;
    for (char **entry = environ; entry && *entry && !mistake; entry++) {
        const char *equals = strchr(*entry, '=');
        if (!equals || !starts_with(*entry, PREFIX) || starts_with(*entry, INTERNAL_PREFIX))
            continue;
        char *name = format_string("%.*s", (int)(equals - *entry), *entry);
        mistake = check_variable(name, equals + 1);
        free(name);
    }
    return mistake;
}
