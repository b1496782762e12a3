/* Picks an algorithm: a forced one, or else a tuning file's, or else the catalog's preference. */
#pragma once

#include "coll/choice/catalog.h"

/* Applies from this many ranks and bytes upwards. */
struct tuning_rule {
    int ranks;
    int64_t bytes;
    const struct algorithm *algorithm; /* NULL for the catalog's preference */
};

/* All zeros follows the catalog. */
struct policy {
    struct kind_policy {
        const struct algorithm *forced;
        struct tuning_rule *rules; /* by falling ranks, then falling bytes */
        int rule_count;
    } kinds[COLL_KIND_COUNT];
};

/* These return NULL, or an allocated message that says what is wrong with the text. */
char *policy_force(struct policy *policy, const char *pairs);
char *policy_parse_tuning(struct policy *policy, const char *text, size_t bytes);

/* The same for a file, which it only checks. Sets `*text` to its allocated contents, or NULL. */
char *policy_read_tuning(const char *path, char **text);

void policy_free(struct policy *policy);

const struct algorithm *policy_choose(const struct policy *policy, const struct coll_args *args,
                                      enum cores cores, bool has_board);
