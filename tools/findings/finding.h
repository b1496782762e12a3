/* What a rank or the launcher has found, with its places named. */
#pragma once

#include "shm/job/finding.h"
#include "tools/findings/kinds.h"
#include "tools/symbols/stack.h"

struct finding {
    const struct kind *kind;
    int world, rank;       /* `rank` is -1 before MPI starts */
    char call[NAME_BYTES]; /* empty outside MPI */
    int signal;
    bool has_bad_address;
    char *text; /* a headline, and then indented lines */
    const struct stack *stack;
    int64_t count; /* of all that are alike, in a list */
    bool is_suppressed;
};

struct finding_list {
    struct finding *items;
    int count;
};

/* The one after `finding` that is not suppressed. NULL comes before the first and after the last.
 */
const struct finding *finding_after(const struct finding_list *list, const struct finding *finding);

#define FOR_EACH_FINDING(each, list)                                                               \
    for (const struct finding *each = NULL; ((each) = finding_after(list, each));)

struct totals {
    int errors, warnings, suppressed;
};

struct totals findings_count(const struct finding_list *list);

/* As --warnings-as-errors has it. */
bool finding_is_error(const struct finding *finding);

static inline const char *finding_severity(const struct finding *finding)
{
    return finding_is_error(finding) ? "error" : "warning";
}

/* Makes a message fit to use, whatever its sender has put in it. The caller frees `text`. */
struct finding finding_read(struct finding_message *message, int world);

void finding_print(FILE *out, const struct finding *finding);
