#include "lib/fortran/strings.h"

#include <mpi.h>
#include <string.h>

#include "lib/abi/sentinels.h"

static size_t trimmed_length(const char *text, size_t length)
{
    while (length > 0 && text[length - 1] == ' ')
        length--;
    return length;
}

char *name_from_fortran(struct scratch *scratch, const char *text, size_t length)
{
    length = trimmed_length(text, length);
    char *name = memcpy(scratch_take(scratch, length + 1), text, length);
    name[length] = '\0';
    return name;
}

char *word_from_fortran(struct scratch *scratch, const char *text, size_t length)
{
    char *name = name_from_fortran(scratch, text, length);
    return name + strspn(name, " ");
}

/* The strings start `step` bytes apart. A null pointer follows the last word. */
static char **take_words(struct scratch *scratch, const char *texts, size_t length, size_t step,
                         size_t count)
{
    char **words = scratch_take(scratch, (count + 1) * sizeof *words);
    for (size_t i = 0; i < count; i++)
        words[i] = word_from_fortran(scratch, texts + i * step, length);
    words[count] = NULL;
    return words;
}

static char **take_arguments(struct scratch *scratch, const char *texts, size_t length, size_t step)
{
    size_t count = 0;
    while (trimmed_length(texts + count * step, length) > 0)
        count++;
    return take_words(scratch, texts, length, step, count);
}

char **words_from_fortran(struct scratch *scratch, const char *texts, size_t length, int count)
{
    return take_words(scratch, texts, length, length, (size_t)max64(count, 0));
}

char **argv_from_fortran(struct scratch *scratch, const char *list, size_t length)
{
    if (IS_SENTINEL(list, argv_null))
        return MPI_ARGV_NULL;
    return take_arguments(scratch, list, length, length);
}

char ***argvs_from_fortran(struct scratch *scratch, const char *lists, size_t length, int count)
{
    if (IS_SENTINEL(lists, argvs_null) || count <= 0)
        return MPI_ARGVS_NULL;
    char ***argvs = scratch_take(scratch, (size_t)count * sizeof *argvs);
    for (int i = 0; i < count; i++)
        argvs[i] = take_arguments(scratch, lists + i * length, length, count * length);
    return argvs;
}

char *empty_string(struct scratch *scratch, size_t length)
{
    char *text = scratch_take(scratch, length + 1);
    text[0] = '\0';
    return text;
}

void string_to_fortran(const char *text, char *padded, size_t length)
{
    size_t used = strnlen(text, length);
    memcpy(padded, text, used);
    memset(padded + used, ' ', length - used);
}
