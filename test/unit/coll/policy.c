/* How algorithms are picked, and what the setting and the tuning file may say. */
#include "coll/choice/policy.h"
#include "test/unit/unit.h"

#include <string.h>

static const char *choice(const struct policy *policy, enum coll_kind kind, int size, int64_t bytes,
                          bool has_board)
{
    struct coll_args args = {.kind = kind, .size = size, .bytes = bytes};
    return policy_choose(policy, &args, NEAR_CORES, has_board)->name;
}

static void expect_mistake(char *mistake, const char *part)
{
    ck_assert_msg(mistake && strstr(mistake, part), "'%s' lacks '%s'", mistake ? mistake : "",
                  part);
    free(mistake);
}

static char *parse(struct policy *policy, const char *text)
{
    return policy_parse_tuning(policy, text, strlen(text));
}

START_TEST(every_case_has_a_listed_algorithm)
{
    const struct policy policy = {0};
    for (int variant = 0; variant < 8 * COLL_KIND_COUNT; variant++) {
        enum coll_kind kind = variant / 8;
        bool has_board = variant % 2;
        for (int size = 1; size <= 2048; size *= 2) {
            for (int64_t bytes = 0; bytes < INT64_MAX / 64; bytes = 8 * bytes + 8) {
                struct coll_args args = {.kind = kind, .size = size, .bytes = bytes};
                const struct algorithm *listed,
                    *chosen = policy_choose(&policy, &args, 1 << variant / 2 % 4, has_board);
                if (catalog_find_algorithm(kind, chosen->name, &listed) || listed != chosen ||
                    (chosen->uses_board && (!has_board || size > COLL_BOARD_MAX_RANKS)))
                    ck_abort_msg("%s=%s on %d ranks", catalog[kind].name, chosen->name, size);
            }
        }
    }
}
END_TEST

static void expect_name_to_work(const char *collective, const char *name)
{
    enum coll_kind kind;
    ck_assert_ptr_null(catalog_find_kind(collective, &kind));
    char *pair = format_string("%s=%s", collective, name);
    char *file = format_string("ringmpi-tuning 1\n%s 2 0 %s\n", collective, name);
    struct policy forced = {0}, tuned = {0};
    ck_assert_ptr_null(policy_force(&forced, pair));
    ck_assert_ptr_null(parse(&tuned, file));
    ck_assert_str_eq(choice(&forced, kind, 4, 8, true), name);
    ck_assert_str_eq(choice(&tuned, kind, 4, 8, true), name);
    policy_free(&tuned);
    free(file);
    free(pair);
}

/* Scripts and tuning files hold these, so add to the list and never take from it. */
START_TEST(released_names_keep_working)
{
    static const char *const released[][8] = {
        {"barrier", "board", "dissemination", "flat"},
        {"bcast", "board", "binomial", "linear"},
        {"gather", "board", "binomial", "linear"},
        {"gatherv", "linear"},
        {"scatter", "board", "binomial", "linear"},
        {"scatterv", "linear"},
        {"allgather", "board", "bruck", "direct", "flat", "ring"},
        {"allgatherv", "bruck", "direct", "flat", "ring"},
        {"alltoall", "board", "bruck", "direct", "pairwise"},
        {"alltoallv", "direct", "pairwise"},
        {"neighbor", "direct"},
        {"reduce", "board", "board_split", "binomial", "linear", "split"},
        {"allreduce", "board", "board_split", "doubling", "flat", "split", "tree"},
        {"reduce_scatter_block", "board", "direct", "tree"},
        {"reduce_scatter", "direct", "tree"},
        {"scan", "doubling"},
        {"exscan", "doubling"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(released); i++)
        for (const char *const *name = &released[i][1]; *name; name++)
            expect_name_to_work(released[i][0], *name);
}
END_TEST

START_TEST(the_setting_forces_an_algorithm)
{
    struct policy policy = {0};
    ck_assert_ptr_null(policy_force(&policy, "Allreduce=TREE, bcast=board,"));
    ck_assert_str_eq(choice(&policy, COLL_ALLREDUCE, 2, 8, true), "tree");
    ck_assert_str_eq(choice(&policy, COLL_BCAST, 64, 8, false), "binomial");
    expect_mistake(policy_force(&policy, "tree"), "COLLECTIVE=NAME");
    expect_mistake(policy_force(&policy, "allredcue=tree"), "no collective 'allredcue'");
    expect_mistake(policy_force(&policy, "bcast=ring"),
                   "Choose from board, board_two_level, binomial, linear");
}
END_TEST

START_TEST(tuning_rules_apply_upwards)
{
    const char *const spellings[] = {
        "ringmpi-tuning 1\nallreduce 4 0 flat\nallreduce 4 1024 split\nallreduce 16 64 tree\n",
        "\xEF\xBB\xBF# mine\r\n\r\nRingMPI-Tuning\t1\r\n ALLREDUCE 16 64 Tree # fast\r\n"
        "allreduce  4 1k split\rallreduce 4 0 flat\nallreduce 4 0 flat",
    };
    for (size_t i = 0; i < ARRAY_LENGTH(spellings); i++) {
        struct policy policy = {0};
        ck_assert_ptr_null(parse(&policy, spellings[i]));
        ck_assert_str_eq(choice(&policy, COLL_ALLREDUCE, 2, 8, false), "doubling");
        ck_assert_str_eq(choice(&policy, COLL_ALLREDUCE, 4, 1023, true), "flat");
        ck_assert_str_eq(choice(&policy, COLL_ALLREDUCE, 15, 1024, true), "split");
        ck_assert_str_eq(choice(&policy, COLL_ALLREDUCE, 99, MIB, true), "tree");
        ck_assert_str_eq(choice(&policy, COLL_ALLREDUCE, 99, 8, true), "flat");
        ck_assert_ptr_null(policy_force(&policy, "allreduce=doubling"));
        ck_assert_str_eq(choice(&policy, COLL_ALLREDUCE, 99, 8, true), "doubling");
        policy_free(&policy);
    }
}
END_TEST

START_TEST(a_default_rule_ends_the_others)
{
    struct policy policy = {0};
    ck_assert_ptr_null(parse(&policy, "ringmpi-tuning 1\nbcast 2 8 linear\nbcast 8 0 default\n"));
    ck_assert_str_eq(choice(&policy, COLL_BCAST, 7, 8, true), "linear");
    ck_assert_str_eq(choice(&policy, COLL_BCAST, 8, 8, true), "board");
    policy_free(&policy);
}
END_TEST

START_TEST(bad_tuning_files_are_explained)
{
    const char *const cases[][2] = {
        {"", "starts with 'ringmpi-tuning 1'"},
        {"bcast 2 0 linear\n", "line 1: a tuning file starts with"},
        {"ringmpi-tuning 2\n", "version 2 of the format is newer"},
        {"ringmpi-tuning 1\r\n\r\nbcast 2 linear\r\n", "line 3: a rule has four words"},
        {"ringmpi-tuning 1\nbcast 0 0 linear\n", "'0' is not a number of ranks"},
        {"ringmpi-tuning 1\nbcast 2 -1 linear\n", "'-1' is not a number of bytes"},
        {"ringmpi-tuning 1\nbcast 2 99999999999G linear\n", "is not a number of bytes"},
        {"ringmpi-tuning 1\nbcast 2 0 ring\n", "bcast has no algorithm 'ring'"},
        {"ringmpi-tuning 1\nbcast 2 1K board\nbcast 2 1024 linear\n", "earlier line picks board"},
    };
    struct policy policy = {0};
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        expect_mistake(parse(&policy, cases[i][0]), cases[i][1]);
        policy_free(&policy);
    }
    expect_mistake(policy_parse_tuning(&policy, "\xFF\xFEr\0i\0", 6), "UTF-16");
    char *text;
    expect_mistake(policy_read_tuning("/dev/zero", &text), "at most");
    free(text);
    expect_mistake(policy_read_tuning("/", &text), "cannot read it");
    free(text);
}
END_TEST

UNIT_MAIN(every_case_has_a_listed_algorithm, released_names_keep_working,
          the_setting_forces_an_algorithm, tuning_rules_apply_upwards,
          a_default_rule_ends_the_others, bad_tuning_files_are_explained)
