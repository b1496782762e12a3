/* The part of Check that the unit tests use, for a cross compiler that has no such library. As in
 * Check, each test has a process of its own. The first failure ends the program. */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    void (*run)(void);
} TTest;

#define START_TEST(name)                                                                           \
    static void name##_body(void);                                                                 \
    static const TTest name[] = {{name##_body}};                                                   \
    static void name##_body(void)
#define END_TEST

#define ck_abort_msg(...)                                                                          \
    (fprintf(stderr, "%s:%d: ", __FILE__, __LINE__), fprintf(stderr, __VA_ARGS__),                 \
     fputc('\n', stderr), exit(EXIT_FAILURE))
#define ck_assert_msg(condition, ...) ((condition) ? (void)0 : ck_abort_msg(__VA_ARGS__))
#define ck_assert(condition) ck_assert_msg(condition, "%s is false", #condition)

#define ck_assert_int_eq(left, right) ck_assert((intmax_t)(left) == (intmax_t)(right))
#define ck_assert_int_ne(left, right) ck_assert((intmax_t)(left) != (intmax_t)(right))
#define ck_assert_int_lt(left, right) ck_assert((intmax_t)(left) < (intmax_t)(right))
#define ck_assert_int_le(left, right) ck_assert((intmax_t)(left) <= (intmax_t)(right))
#define ck_assert_int_gt(left, right) ck_assert((intmax_t)(left) > (intmax_t)(right))
#define ck_assert_int_ge(left, right) ck_assert((intmax_t)(left) >= (intmax_t)(right))
#define ck_assert_uint_eq(left, right) ck_assert((uintmax_t)(left) == (uintmax_t)(right))
#define ck_assert_ptr_eq(left, right) ck_assert((const void *)(left) == (const void *)(right))
#define ck_assert_ptr_null(pointer) ck_assert((pointer) == NULL)
#define ck_assert_ptr_nonnull(pointer) ck_assert((pointer) != NULL)
#define ck_assert_str_eq(left, right) ck_assert(strcmp(left, right) == 0)

static inline void run_in_child(const TTest *test)
{
    pid_t child = fork();
    if (child == 0) {
        test->run();
        exit(EXIT_SUCCESS);
    }
    int status = 0;
    ck_assert(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

/* A test runs as soon as it is added, so there is nothing for these to hold. */
typedef void TCase, Suite, SRunner;
#define tcase_add_test(group, test) ((void)(group), run_in_child(test))
#define tcase_create(name) ((void)(name), NULL)
#define tcase_set_timeout(group, seconds) (void)(group)
#define suite_create(name) NULL
#define suite_add_tcase(suite, group) (void)(suite)
#define srunner_create(suite) NULL
#define srunner_run_all(runner, mode) (void)(runner)
#define srunner_ntests_failed(runner) 0
#define srunner_free(runner) (void)(runner)
