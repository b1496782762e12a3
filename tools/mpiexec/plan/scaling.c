#include "tools/mpiexec/plan/scaling.h"

#include "shm/job/job.h"
#include "tools/mpiexec/reading/refusal.h"
#include "tools/mpiexec/reading/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Times the most ranks, it is still exact as a double. */
static const double LARGEST_FACTOR = 1e12;

bool scaling_read_sizes(struct scaling *scaling, const char *flag, const char *list)
{
    bool is_listed[JOB_MAX_RANKS + 1] = {0};
    char *copy = copy_string(list);
    bool accepted = true;
    int size = 0;
    for (char *rest = copy, *word; accepted && (word = strtok_r(rest, ", ", &rest));)
        if ((accepted = text_to_number(word, 1, JOB_MAX_RANKS, &size)))
            is_listed[size] = true;
    free(copy);
    if (!accepted || size == 0)
        return refuse("%s needs numbers of ranks from 1 to %d, such as 1,2,4,8, not '%s'", flag,
                      JOB_MAX_RANKS, list);
    scaling->sizes = reallocate(scaling->sizes, JOB_MAX_RANKS * sizeof *scaling->sizes);
    scaling->size_count = 0;
    for (size = 1; size <= JOB_MAX_RANKS; size++)
        if (is_listed[size])
            scaling->sizes[scaling->size_count++] = size;
    return true;
}

/* Newton's method, because the maths library would slow down every start of mpiexec. */
static double root_of(int number, int degree)
{
    double root = number;
    for (int step = 0; step < 40; step++) {
        double power = degree == 3 ? root * root : degree == 2 ? root : 1;
        root = ((degree - 1) * root + number / power) / degree;
    }
    return root;
}

static bool evaluate(const char *formula, int size, int64_t *value)
{
    static const char *const roots[] = {"n", "sqrt(n)", "cbrt(n)"};
    char *rest;
    double factor = strtod(formula, &rest);
    if (rest == formula)
        factor = 1;
    else if (*rest++ != '*' || !(factor > 0 && factor <= LARGEST_FACTOR))
        return false;
    for (int degree = 1; degree <= (int)ARRAY_LENGTH(roots); degree++) {
        if (strcasecmp(rest, roots[degree - 1]) == 0) {
            double half_more = factor * root_of(size, degree) + 0.5;
            *value = (int64_t)half_more;
            return true;
        }
    }
    return false;
}

/* Other braces, such as those of JSON or of a script, are the program's own. */
static bool is_meant_as_formula(const char *text)
{
    static const char *const pieces[] = {"sqrt", "cbrt", "log", "n"};
    bool has_n = false;
    while (*(text += strspn(text, "0123456789.*/+-^()"))) {
        size_t i = 0;
        while (i < ARRAY_LENGTH(pieces) && strncasecmp(text, pieces[i], strlen(pieces[i])) != 0)
            i++;
        if (i == ARRAY_LENGTH(pieces))
            return false;
        has_n |= strcmp(pieces[i], "n") == 0;
        text += strlen(pieces[i]);
    }
    return has_n;
}

/* The allocated text between a brace and its partner, without spaces, or NULL. */
static char *enclosed_text(const char *brace)
{
    const char *end = strchr(brace, '}');
    if (!end)
        return NULL;
    char *text = allocate_zeroed((size_t)(end - brace), 1);
    char *out = text;
    while (++brace < end)
        if (*brace != ' ')
            *out++ = *brace;
    return text;
}

static bool write_value(FILE *out, const char *formula, int size)
{
    int64_t value;
    if (!evaluate(formula, size, &value))
        return refuse("--scale cannot work out {%s}. Write {n}, {1000*n}, {512*sqrt(n)} or "
                      "{64*cbrt(n)}.",
                      formula);
    fprintf(out, "%" PRId64, value);
    return true;
}

static bool fill_in_word(char **word, int size, bool *has_any)
{
    char *filled;
    size_t length;
    FILE *out = string_open(&filled, &length);
    bool accepted = true;
    for (const char *at = *word; accepted && *at; at++) {
        bool is_shell_variable = at > *word && at[-1] == '$';
        char *formula = *at == '{' && !is_shell_variable ? enclosed_text(at) : NULL;
        if (formula && is_meant_as_formula(formula)) {
            accepted = write_value(out, formula, size);
            *has_any = true;
            at += strcspn(at, "}");
        } else {
            fputc(*at, out);
        }
        free(formula);
    }
    string_close(out, &filled);
    free(*word);
    *word = filled;
    return accepted;
}

bool scaling_fill_in(struct words *command, int size, bool *has_any)
{
    for (int i = 1; i < command->count; i++)
        if (!fill_in_word(&command->items[i], size, has_any))
            return false;
    return true;
}

void scaling_free(struct scaling *scaling)
{
    free(scaling->sizes);
    free(scaling->csv_file);
}
