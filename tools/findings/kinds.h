/* The kinds of findings. Their names are part of the formats, and of users' suppression files. */
#pragma once

enum severity {
    SEVERITY_WARNING,
    SEVERITY_ERROR, /* the rank could go on */
    SEVERITY_FATAL,
};

struct kind {
    const char *name;
    enum severity severity;
    const char *meaning;
};

/* Ends with one that has no name. */
extern const struct kind kinds[];

/* Letter case does not count. NULL if there is none. */
const struct kind *kind_named(const char *name);
