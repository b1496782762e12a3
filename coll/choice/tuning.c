/* Reads tuning files, whose format docs/benchmarking.md describes. */
#include "coll/choice/policy.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MAGIC "ringmpi-tuning"
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define BLANKS " \t\v\f"

enum { NEWEST_VERSION = 1, RULE_WORDS = 4, MOST_RULES_PER_KIND = 1024, LONGEST_FILE = MIB };

/* A whole number, which may end in K, M or G. */
static bool parse_number(const char *word, int64_t *number)
{
    static const char suffixes[] = "kmg";
    char *end;
    errno = 0;
    *number = strtoll(word, &end, 10);
    if (!isdigit((unsigned char)*word) || errno)
        return false;
    if (!*end)
        return true;
    const char *suffix = strchr(suffixes, tolower((unsigned char)*end));
    return suffix && !end[1] &&
           !__builtin_mul_overflow(*number, (int64_t)1 << 10 * (suffix - suffixes + 1), number);
}

static char *parse_heading(char *const *words, int count)
{
    int64_t version;
    if (count != 2 || strcasecmp(words[0], MAGIC) != 0 || !parse_number(words[1], &version) ||
        version < 1)
        return copy_string("a tuning file starts with '" MAGIC " 1'\n"
                           "  Make one with `mpibench --tune FILE`.");
    if (version > NEWEST_VERSION)
        return format_string("version %s of the format is newer than this RingMPI, which reads %d\n"
                             "  Make the file again with `mpibench --tune FILE`.",
                             words[1], NEWEST_VERSION);
    return NULL;
}

static bool comes_before(const struct tuning_rule *a, const struct tuning_rule *b)
{
    return a->ranks != b->ranks ? a->ranks > b->ranks : a->bytes > b->bytes;
}

static char *add_rule(struct kind_policy *kind, struct tuning_rule rule)
{
    int index = 0;
    while (index < kind->rule_count && comes_before(&kind->rules[index], &rule))
        index++;
    if (index < kind->rule_count && !comes_before(&rule, &kind->rules[index])) {
        const struct algorithm *earlier = kind->rules[index].algorithm;
        if (earlier == rule.algorithm)
            return NULL;
        return format_string("an earlier line picks %s for the same ranks and bytes\n"
                             "  Remove one of the two.",
                             earlier ? earlier->name : CATALOG_DEFAULT);
    }
    if (kind->rule_count == MOST_RULES_PER_KIND)
        return format_string("a collective may have at most %d rules", MOST_RULES_PER_KIND);

    kind->rules = reallocate(kind->rules, ((size_t)kind->rule_count + 1) * sizeof rule);
    memmove(&kind->rules[index + 1], &kind->rules[index],
            (size_t)(kind->rule_count++ - index) * sizeof rule);
    kind->rules[index] = rule;
    return NULL;
}

static char *parse_rule(struct policy *policy, char *const *words, int count)
{
    if (count != RULE_WORDS)
        return copy_string("a rule has four words: collective, ranks, bytes and algorithm");
    enum coll_kind kind;
    char *mistake = catalog_find_kind(words[0], &kind);
    if (mistake)
        return mistake;

    int64_t ranks;
    struct tuning_rule rule;
    if (!parse_number(words[1], &ranks) || ranks < 1 || ranks > INT_MAX)
        return format_string("'%.40s' is not a number of ranks", words[1]);
    rule.ranks = (int)ranks;
    if (!parse_number(words[2], &rule.bytes))
        return format_string("'%.40s' is not a number of bytes, such as 512 or 64K", words[2]);
    mistake = catalog_find_algorithm(kind, words[3], &rule.algorithm);
    return mistake ? mistake : add_rule(&policy->kinds[kind], rule);
}

/* Returns the number of words before any comment, but no more than one too many for a rule. */
static int split_words(char *line, char *words[RULE_WORDS + 1])
{
    line[strcspn(line, "#")] = '\0';
    int count = 0;
    for (char *word; count <= RULE_WORDS && (word = strsep(&line, BLANKS));)
        if (*word)
            words[count++] = word;
    return count;
}

/* Cuts off the first line, which may end in LF, CRLF or CR. *rest is NULL after the last. */
static char *next_line(char **rest)
{
    char *line = *rest, *end = line + strcspn(line, "\r\n");
    *rest = *end ? end + 1 + (end[0] == '\r' && end[1] == '\n') : NULL;
    *end = '\0';
    return line;
}

static char *parse_lines(struct policy *policy, char *rest)
{
    bool has_heading = false;
    for (int number = 1; rest; number++) {
        char *words[RULE_WORDS + 1];
        int count = split_words(next_line(&rest), words);
        if (count == 0)
            continue;
        char *mistake =
            has_heading ? parse_rule(policy, words, count) : parse_heading(words, count);
        has_heading = true;
        if (mistake) {
            char *located = format_string("line %d: %s", number, mistake);
            free(mistake);
            return located;
        }
    }
    return has_heading ? NULL : parse_heading(NULL, 0);
}

char *policy_parse_tuning(struct policy *policy, const char *text, size_t bytes)
{
    if (bytes > LONGEST_FILE)
        return format_string("a tuning file may have at most %d bytes", LONGEST_FILE);
    if (memchr(text, '\0', bytes))
        return copy_string("the file has null bytes, so it is UTF-16 or no text at all\n"
                           "  Save it as UTF-8.");
    char *copy = allocate_zeroed(bytes + 1, 1);
    memcpy(copy, text, bytes);
    size_t mark_bytes = strlen(BYTE_ORDER_MARK);
    bool has_mark = strncmp(copy, BYTE_ORDER_MARK, mark_bytes) == 0;
    char *mistake = parse_lines(policy, has_mark ? copy + mark_bytes : copy);
    free(copy);
    return mistake;
}

char *policy_read_tuning(const char *path, char **text)
{
    *text = NULL;
    FILE *file = fopen(path, "re");
    if (!file)
        return format_string("cannot open it: %s", strerror(errno));
    *text = allocate(LONGEST_FILE + 2);
    size_t bytes = fread(*text, 1, LONGEST_FILE + 1, file);
    (*text)[bytes] = '\0';
    struct policy policy = {0};
    char *mistake = ferror(file) ? format_string("cannot read it: %s", strerror(errno))
                                 : policy_parse_tuning(&policy, *text, bytes);
    policy_free(&policy);
    fclose(file);
    return mistake;
}
