/* Reads and checks the settings' values. */
#include "shm/settings/settings.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The launcher and the library talk to each other through names that start like this. */
#define INTERNAL_PREFIX "RINGMPI_JOB"

const char *const setting_namesakes[] = {
    "RINGMPI_RANK", "RINGMPI_SIZE",          "RINGMPI_CC", "RINGMPI_CXX",
    "RINGMPI_FC",   "RINGMPI_CHECKED_BUILD", NULL};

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

void settings_read_environment(void)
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
    pthread_once(&once, settings_read_environment);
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

/* NULL unless the entry of the environment has that name. */
static const char *value_for(const char *entry, const char *name)
{
    size_t length = strlen(name);
    return strncmp(entry, name, length) == 0 && entry[length] == '=' ? entry + length + 1 : NULL;
}

static bool is_sound(const char *entry)
{
    int64_t number;
    for (const struct setting *setting = settings; setting < settings + SETTING_COUNT; setting++) {
        const char *value = value_for(entry, setting->name);
        if (value)
            return !*value || parse(setting, value, &number);
    }
    for (const char *const *other = setting_namesakes; *other; other++)
        if (value_for(entry, *other))
            return true;
    return strncmp(entry, INTERNAL_PREFIX, strlen(INTERNAL_PREFIX)) == 0 || !strchr(entry, '=');
}

const char *settings_find_mistake(char *const *environment)
{
    for (char *const *entry = environment; entry && *entry; entry++)
        if (strncmp(*entry, SETTING_PREFIX, strlen(SETTING_PREFIX)) == 0 && !is_sound(*entry))
            return *entry;
    return NULL;
}
