#include "tools/symbols/source_name.h"

#include "shm/base/base.h"

#include <ctype.h>
#include <dlfcn.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_TEMPLATE_NAME = 100 };

bool source_is_fortran(const char *file)
{
    static const char *const patterns[] = {"*.f", "*.for", "*.ftn", "*.fpp", "*.f[0-9][0-9]"};
    for (size_t i = 0; i < ARRAY_LENGTH(patterns); i++)
        if (fnmatch(patterns[i], file, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

/* A machine that runs C++ programs has the library. */
static char *demangle(const char *symbol)
{
    static char *(*demangler)(const char *name, char *buffer, size_t *length, int *status);
    void *runtime = demangler ? NULL : dlopen("libstdc++.so.6", RTLD_LAZY);
    if (runtime)
        *(void **)&demangler = dlsym(runtime, "__cxa_demangle");
    return demangler ? demangler(symbol, NULL, NULL, NULL) : NULL;
}

/* They can fill many lines. */
static void drop_parameters(char *name)
{
    char *letter = strrchr(name, ')');
    for (int depth = 0; letter && letter > name; letter--) {
        depth += (*letter == ')') - (*letter == '(');
        if (depth == 0) {
            *letter = '\0';
            return;
        }
    }
}

/* Leaves "<>" for each outermost list. */
static void drop_template_arguments(char *name)
{
    char *kept = name;
    int depth = 0;
    for (const char *letter = name; *letter; letter++) {
        depth -= *letter == '>' && depth > 0;
        if (depth == 0)
            *kept++ = *letter;
        depth += *letter == '<';
    }
    *kept = '\0';
}

static char *cxx_name_of(const char *symbol)
{
    char *name = demangle(symbol);
    if (!name)
        return copy_string(symbol);
    drop_parameters(name);
    if (strlen(name) > LONGEST_TEMPLATE_NAME && !strstr(name, "operator<"))
        drop_template_arguments(name);
    return name;
}

/* flang writes _Q, and then each name in lower case after a capital for its kind. */
static char *flang_name_of(const char *symbol)
{
    char *name = allocate(2 * strlen(symbol));
    char *end = name;
    for (const char *letter = symbol + strlen("_Q"); *letter; letter++) {
        if (!isupper((unsigned char)*letter))
            *end++ = *letter;
        else if (end > name && end[-1] != ':')
            end = stpcpy(end, "::");
    }
    *end = '\0';
    return name;
}

static char *plain_name_of(const char *symbol, const char *file)
{
    const char *joint = strncmp(symbol, "__", 2) == 0 ? strstr(symbol + 2, "_MOD_") : NULL;
    size_t length = strlen(symbol);
    if (strncmp(symbol, "_Z", 2) == 0)
        return cxx_name_of(symbol);
    if (joint)
        return format_string("%.*s::%s", (int)(joint - symbol - 2), symbol + 2,
                             joint + strlen("_MOD_"));
    if (strcmp(symbol, "MAIN__") == 0 || strcmp(symbol, "_QQmain") == 0)
        return copy_string(FORTRAN_MAIN);
    if (strncmp(symbol, "_Q", 2) == 0)
        return flang_name_of(symbol);
    if (source_is_fortran(file) && length > 1 && symbol[length - 1] == '_')
        length--;
    return format_string("%.*s", (int)length, symbol);
}

char *source_name_of(const char *symbol, const char *file)
{
    /* Optimisers add suffixes such as .isra.0 and .cold to their copies of a function. */
    size_t length = symbol[0] ? 1 + strcspn(symbol + 1, ".") : 0;
    char *stem = format_string("%.*s", (int)length, symbol);
    char *name = plain_name_of(stem, file);
    free(stem);
    return make_printable(name);
}
