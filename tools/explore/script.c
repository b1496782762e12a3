#include "tools/explore/script.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

char *script_token(const struct script *script)
{
    char *token;
    size_t length;
    FILE *out = string_open(&token, &length);
    fputs(script->keeps_habits ? "1b" : "1s", out);
    for (uint32_t i = 0; i < script->count; i++)
        fprintf(out, "-%" PRIu32 ".%" PRId32, script->departures[i].step,
                script->departures[i].option + 1);
    string_close(out, &token);
    return token;
}

/* Moves `text` past the mark and the digits after it. */
static bool read_number(const char **text, char mark, int32_t *number)
{
    if (**text != mark || !isdigit((unsigned char)(*text)[1]))
        return false;
    char *end;
    long long value = strtoll(*text + 1, &end, 10);
    *text = end;
    *number = (int32_t)value;
    return value <= INT32_MAX;
}

bool script_read(struct script *script, const char *token)
{
    *script = (struct script){.keeps_habits = strcasecmp(token, "1b") == 0};
    if (strncasecmp(token, "1s", 2) != 0)
        return script->keeps_habits;
    script->departures = allocate(strlen(token) * sizeof *script->departures);
    int32_t previous = -1;
    for (const char *rest = token + 2; *rest;) {
        int32_t step;
        int32_t option;
        if (!read_number(&rest, '-', &step) || !read_number(&rest, '.', &option) ||
            step <= previous)
            return false;
        script->departures[script->count++] = (struct departure){(uint32_t)step, option - 1};
        previous = step;
    }
    return true;
}
