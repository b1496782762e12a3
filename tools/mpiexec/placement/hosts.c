#include "tools/mpiexec/placement/hosts.h"

#include "tools/mpiexec/placement/this_machine.h"
#include "tools/mpiexec/placement/topology.h"
#include "tools/mpiexec/reading/refusal.h"
#include "tools/mpiexec/reading/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_WORDS = 64, UNSTATED = -1 };

static bool is_one_of(const char *word, const char *const *choices)
{
    for (; *choices; choices++)
        if (strcasecmp(word, *choices) == 0)
            return true;
    return false;
}

static bool read_count(const char *text, int *count)
{
    if (strcmp(text, "*") == 0 || strcasecmp(text, "auto") == 0) {
        *count = topology_count(LEVEL_CORE);
        return true;
    }
    return text_to_number(text, 0, INT_MAX, count) ||
           refuse("'%s' is not a number of slots. Write HOST:4 or HOST slots=4.", text);
}

/* Cuts "USER@HOST:COUNT" down to the host. An IPv6 address takes a count only in brackets. */
static char *split_host(char *entry, char **count)
{
    char *host = strchr(entry, '@') ? strchr(entry, '@') + 1 : entry;
    char *bracket = *host == '[' ? strchr(host, ']') : NULL;
    char *colon = strchr(bracket ? bracket : host, ':');
    *count = colon && (bracket || colon == strrchr(host, ':')) ? colon + 1 : NULL;
    if (*count)
        *colon = '\0';
    if (!bracket || bracket[1])
        return host;
    *bracket = '\0';
    return host + 1;
}

bool hosts_check(const char *host)
{
    if (strchr(host, '@'))
        host = strchr(host, '@') + 1;
    /* Open MPI calls a job's first host +n0. */
    return strcasecmp(host, "+n0") == 0 || is_this_machine(host) ||
           refuse("'%.255s' is not this machine (%s), and RingMPI serves one machine.\n"
                  "  Name localhost instead. On a cluster, the same binary runs under the "
                  "cluster's own MPI:\n  see docs/switching.md.",
                  host, this_machine_name());
}

static bool read_attribute(char *attribute, int *count)
{
    static const char *const counts[] = {"slots", "cpu", "count", "ncpus", NULL};
    static const char *const idle[] = {"max_slots", "max-slots", "ifhn",     "binding",
                                       "user",      "port",      "username", NULL};
    char *value = strchr(attribute, '=');
    if (value)
        *value++ = '\0';
    if (value && is_one_of(attribute, counts))
        return read_count(value, count);
    if (value && is_one_of(attribute, idle))
        return true;
    return refuse("'%s' cannot follow a host. Write one HOST, HOST:4 or HOST slots=4 on a line.",
                  attribute);
}

/* Turns "slots = 4" and "host : 4" into one word each. */
static void close_gaps(const struct words *line, struct words *joined)
{
    bool awaits_value = false;
    for (int i = 0; i < line->count; i++) {
        const char *word = line->items[i];
        if (i > 0 && (awaits_value || *word == '=' || *word == ':')) {
            char **last = &joined->items[joined->count - 1];
            char *both = format_string("%s%s", *last, word);
            free(*last);
            *last = both;
        } else {
            words_add(joined, word);
        }
        awaits_value = *word && strchr("=:", word[strlen(word) - 1]);
    }
}

static bool read_host(char *entry, char **attributes, int attribute_count, struct hosts *hosts)
{
    char *count_text;
    const char *host = split_host(entry, &count_text);
    int count = UNSTATED;
    bool accepted = !count_text || read_count(count_text, &count);
    for (int i = 0; accepted && i < attribute_count; i++)
        accepted = read_attribute(attributes[i], &count);
    hosts->count++;
    hosts->slots = (int)min64((int64_t)hosts->slots + (count == UNSTATED ? 1 : count), INT_MAX);
    hosts->states_slots |= count != UNSTATED;
    /* No rank would run on a host with no slots, so it may be any machine. */
    return (count == 0 || hosts_check(host)) && accepted;
}

bool hosts_read_line(const struct words *line, void *hosts)
{
    if (line->count > MOST_WORDS)
        return refuse("the line has more than %d words. Write one host on a line.", MOST_WORDS);
    struct words words = {0};
    close_gaps(line, &words);
    bool accepted =
        words.count == 0 || read_host(words.items[0], words.items + 1, words.count - 1, hosts);
    words_free(&words);
    return accepted;
}

bool hosts_read_file(const char *path, struct hosts *hosts)
{
    int count_before = hosts->count;
    if (!text_read_file(path, hosts_read_line, hosts))
        return false;
    return hosts->count > count_before || refuse("%s names no host. Write localhost in it.", path);
}

bool hosts_read_list(const char *list, struct hosts *hosts)
{
    char *copy = copy_string(list);
    bool accepted = true;
    char *rest = copy;
    for (char *entry; accepted && (entry = strtok_r(rest, ", ", &rest));)
        accepted = read_host(entry, NULL, 0, hosts);
    free(copy);
    return accepted;
}
