/* Turns a list of Check tests into a program. */
#pragma once

#include "dtype/dtype.h"

#include <check.h>
#include <stdlib.h>

static inline int unit_run(const char *name, const TTest *const *tests, size_t count)
{
    dtype_init_byte();
    TCase *group = tcase_create(name);
    tcase_set_timeout(group, 0); /* test/run.py sets the limit */
    for (size_t i = 0; i < count; i++)
        tcase_add_test(group, tests[i]);
    Suite *suite = suite_create(name);
    suite_add_tcase(suite, group);

    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failures = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

#define UNIT_MAIN(...)                                                                             \
    int main(void)                                                                                 \
    {                                                                                              \
        const TTest *tests[] = {__VA_ARGS__};                                                      \
        return unit_run(__FILE__, tests, sizeof tests / sizeof(const TTest *));                    \
    }
