#include "tools/diagnose/places.h"

#include "shm/text.h"

#include <dlfcn.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ANONYMOUS "(anonymous namespace)"

struct known_place {
    struct code_address code;
    char text[PLACE_TEXT_BYTES]; /* empty until it is looked up */
};

static void *known_places; /* a tree */
static struct known_place **expected;
static size_t expected_count;

static int compare_code(const void *left, const void *right)
{
    const struct code_address *a = left;
    const struct code_address *b = right;
    int order = strncmp(a->module, b->module, sizeof a->module);
    return order ? order : (a->address > b->address) - (a->address < b->address);
}

static int compare_expected(const void *left, const void *right)
{
    return compare_code(*(const void *const *)left, *(const void *const *)right);
}

static struct known_place *remember(const struct code_address *code)
{
    struct code_address key = *code;
    key.module[sizeof key.module - 1] = '\0';
    void **node = tfind(&key, &known_places, compare_code);
    if (node)
        return *node;
    struct known_place *place = allocate_zeroed(1, sizeof *place);
    place->code = key;
    tsearch(place, &known_places, compare_code);
    expected = reallocate(expected, (expected_count + 1) * sizeof *expected);
    expected[expected_count++] = place;
    return place;
}

void places_expect(const struct code_address *code)
{
    remember(code);
}

/* Leaves out the parameters, which can fill many lines. */
static void demangle(struct place *place)
{
    static char *(*demangler)(const char *name, char *buffer, size_t *length, int *status);
    if (place->line || strncmp(place->function, "_Z", 2) != 0)
        return;
    void *runtime = demangler ? NULL : dlopen("libstdc++.so.6", RTLD_LAZY);
    if (runtime)
        *(void **)&demangler = dlsym(runtime, "__cxa_demangle");
    char *name = demangler ? demangler(place->function, NULL, NULL, NULL) : NULL;
    if (!name)
        return;
    const char *parameters = strchr(name, '(');
    while (parameters && strncmp(parameters, ANONYMOUS, strlen(ANONYMOUS)) == 0)
        parameters = strchr(parameters + 1, '(');
    int length = parameters ? (int)(parameters - name) : (int)strlen(name);
    snprintf(place->function, sizeof place->function, "%.*s", length, name);
    free(name);
}

static void look_up_in_one_module(struct known_place **known, size_t count)
{
    const char *module = known[0]->code.module;
    struct place *places = allocate_zeroed(count, sizeof *places);
    for (size_t i = 0; i < count; i++)
        places[i].address = known[i]->code.address;
    places_look_up(module, places, count);
    for (size_t i = 0; i < count; i++) {
        char raw[PLACE_TEXT_BYTES];
        demangle(&places[i]);
        place_describe(&places[i], module, raw);
        struct text text = TEXT_IN(known[i]->text);
        text_add_name(&text, raw);
    }
    free(places);
}

static void look_up_expected(void)
{
    qsort(expected, expected_count, sizeof *expected, compare_expected);
    for (size_t first = 0, end = 0; first < expected_count; first = end) {
        while (end < expected_count &&
               strcmp(expected[end]->code.module, expected[first]->code.module) == 0)
            end++;
        look_up_in_one_module(expected + first, end - first);
    }
    expected_count = 0;
}

const char *place_of(const struct code_address *code)
{
    struct known_place *place = remember(code);
    if (!place->text[0])
        look_up_expected();
    return place->text;
}
