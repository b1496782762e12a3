/* Tells MPI libraries apart by name. The audit module shares this, so it uses nothing of libc. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define OTHER_MPI_CONSEQUENCE "Each rank would run alone as rank 0."

/* What follows `prefix` in `text`, or NULL if that starts otherwise. */
static inline const char *after_prefix(const char *text, const char *prefix)
{
    for (; *prefix; prefix++, text++)
        if (*text != *prefix)
            return NULL;
    return text;
}

static inline const char *file_name_of(const char *path)
{
    const char *name = path;
    for (; *path; path++)
        if (*path == '/')
            name = path + 1;
    return name;
}

/* The length of "libmpi" in libmpi.so.12, and in a bundled copy such as libmpi-4f1c.so.12.5.1. */
static inline size_t stem_length(const char *name)
{
    size_t length = 0;
    while (name[length] && name[length] != '.' && name[length] != '-')
        length++;
    return length;
}

static inline bool has_stem(const char *name, const char *stem)
{
    return after_prefix(name, stem) == name + stem_length(name);
}

/* Whether this is the library that holds an MPI's C functions. */
static inline bool names_an_mpi(const char *name)
{
    return has_stem(name, "libmpi") || has_stem(name, "libmpich") || has_stem(name, "libmpi_abi");
}
