#include "shm/settings/network_model.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define BLANKS " \t\r\n"

/* docs/cluster.md has their sources. */
static const struct preset {
    const char *name;
    struct wire wire;
} presets[] = {
    {"ethernet", {17000, 4000, 118e6}},
    {"infiniband", {500, 200, 11.6e9}},
};

static const struct wire shared_memory = {200, 0, 10e9};

struct unit {
    const char *name;
    double factor;
};

struct quantity {
    const struct unit *units; /* up to one with no name */
    double least, most;
    const char *description;
};

static const struct unit time_units[] = {{"ns", 1},   {"us", 1e3}, {"µs", 1e3}, {"μs", 1e3},
                                         {"ms", 1e6}, {"s", 1e9},  {0}};

/* Letter case does not count, so there is no "Mb/s", which could mean bits or bytes. */
static const struct unit rate_units[] = {
    {"B/s", 1},          {"kB/s", 1e3},       {"MB/s", 1e6},       {"GB/s", 1e9},
    {"KiB/s", 0x1p10},   {"MiB/s", 0x1p20},   {"GiB/s", 0x1p30},   {"bit/s", 1.0 / 8},
    {"kbit/s", 1e3 / 8}, {"Mbit/s", 1e6 / 8}, {"Gbit/s", 1e9 / 8}, {0}};

static const struct unit speed_units[] = {{"", 1}, {"x", 1}, {0}};

static const struct quantity times = {time_units, 0, 100e9,
                                      "a time of up to 100s in ns, us, ms or s, such as 50us"};
static const struct quantity rates = {
    rate_units, 1e3, 1e18, "a rate of at least 1kB/s with its unit, such as 100MB/s or 1Gbit/s"};
static const struct quantity speeds = {
    speed_units, 1e-3, 1e6, "a speed from 0.001 to 1000000 times this machine's, such as 2"};

/* strtod() would follow the program's locale. Returns what follows, or NULL if it is no number. */
static const char *read_decimal(const char *text, double *number)
{
    bool has_digit = false;
    for (*number = 0; isdigit((unsigned char)*text); has_digit = true)
        *number = *number * 10 + (*text++ - '0');
    double place = 1;
    for (text += *text == '.'; isdigit((unsigned char)*text); has_digit = true) {
        place /= 10;
        *number += place * (*text++ - '0');
    }
    return has_digit ? text + strspn(text, BLANKS) : NULL;
}

static bool may_mean_bits(const char *unit)
{
    return strstr(unit, "b/") != NULL;
}

static char *read_quantity(const struct quantity *quantity, const char *key, const char *text,
                           double *value)
{
    double number;
    const char *name = read_decimal(text, &number);
    for (const struct unit *unit = quantity->units; name && unit->name; unit++) {
        double product = number * unit->factor;
        if (strcasecmp(name, unit->name) == 0 && !may_mean_bits(name) &&
            product >= quantity->least && product <= quantity->most) {
            *value = product;
            return NULL;
        }
    }
    return format_string("%s needs %s, not '%.40s'", key, quantity->description, text);
}

static char *read_time(const char *key, const char *text, int64_t *nanoseconds)
{
    double value = 0;
    char *mistake = strcmp(text, "0") == 0 ? NULL : read_quantity(&times, key, text, &value);
    *nanoseconds = (int64_t)(value + 0.5);
    return mistake;
}

static char *read_computing(const char *text, bool *counts)
{
    *counts = strcasecmp(text, "on") == 0;
    if (*counts || strcasecmp(text, "off") == 0)
        return NULL;
    return format_string("compute is on or off, as in compute=off, not '%.40s'", text);
}

static char *read_pair(struct network_model *model, const char *key, const char *value)
{
    struct wire *wire = &model->between_nodes;
    if (strcasecmp(key, "latency") == 0)
        return read_time(key, value, &wire->latency);
    if (strcasecmp(key, "overhead") == 0)
        return read_time(key, value, &wire->overhead);
    if (strcasecmp(key, "bandwidth") == 0)
        return read_quantity(&rates, key, value, &wire->bandwidth);
    if (strcasecmp(key, "cpu") == 0)
        return read_quantity(&speeds, key, value, &model->cpu_speed);
    if (strcasecmp(key, "compute") == 0)
        return read_computing(value, &model->counts_computing);
    return format_string("'%.40s' is not one of latency, bandwidth, overhead, cpu and compute\n"
                         "  Write, for example, latency=1ms,bandwidth=100MB/s.",
                         key);
}

static char *read_preset(struct network_model *model, const char *name, bool is_first)
{
    for (size_t i = 0; i < ARRAY_LENGTH(presets); i++) {
        if (strcasecmp(name, presets[i].name) != 0)
            continue;
        model->between_nodes = presets[i].wire;
        return is_first ? NULL
                        : format_string("%s must come first, as in %s,compute=off", name, name);
    }
    return format_string("'%.40s' is neither a known network nor KEY=VALUE\n"
                         "  Write ethernet, infiniband, or for example "
                         "latency=1ms,bandwidth=100MB/s.",
                         name);
}

static char *trimmed(char *text)
{
    text += strspn(text, BLANKS);
    for (char *end = text + strlen(text); end > text && strchr(BLANKS, end[-1]);)
        *--end = '\0';
    return text;
}

static char *read_items(struct network_model *model, char *rest)
{
    char *mistake = NULL;
    for (bool is_first = true; rest && !mistake; is_first = false) {
        char *value = strsep(&rest, ",");
        const char *key = trimmed(strsep(&value, "="));
        if (value)
            mistake = read_pair(model, key, trimmed(value));
        else if (*key || is_first)
            mistake = read_preset(model, key, is_first);
    }
    return mistake;
}

char *network_model_parse(struct network_model *model, const char *text)
{
    struct wire *far = &model->between_nodes;
    struct wire *near = &model->within_node;
    *model = (struct network_model){presets[0].wire, shared_memory, 1, true};
    far->overhead = 0;
    char *copy = copy_string(text);
    char *mistake = read_items(model, copy);
    free(copy);
    far->latency = max64(far->latency, 1);
    near->latency = min64(near->latency, far->latency);
    near->bandwidth = near->bandwidth > far->bandwidth ? near->bandwidth : far->bandwidth;
    return mistake;
}
