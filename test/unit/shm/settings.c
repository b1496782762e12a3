/* Settings are read as people write them, and mistakes are named. */
#include "shm/settings/settings.h"

#include "test/unit/unit.h"

#include <string.h>

static bool is_reported(const char *name, const char *value, const char *words)
{
    setenv(name, value, 1);
    char *mistake = settings_find_mistake();
    unsetenv(name);
    bool found = mistake && strstr(mistake, words);
    free(mistake);
    return found;
}

START_TEST(values_take_suffixes_and_any_letter_case)
{
    setenv("RINGMPI_EAGER_LIMIT", "2k", 1);
    setenv("RINGMPI_DEADLOCK", "False", 1);
    setenv("RINGMPI_SIMD", "AVX2", 1);
    ck_assert_ptr_null(settings_find_mistake());
    ck_assert_int_eq(setting_number(SETTING_EAGER_LIMIT), 2048);
    ck_assert_int_eq(setting_number(SETTING_DEADLOCK), 0);
    ck_assert_int_eq(setting_number(SETTING_SIMD), 1);
    ck_assert(!setting_assign(SETTING_EAGER_LIMIT, "9999999999999G"));
    ck_assert_int_eq(setting_number(SETTING_EAGER_LIMIT), 2048);
}
END_TEST

START_TEST(mistakes_are_named)
{
    ck_assert(is_reported("RINGMPI_EGER_LIMIT", "1", "Did you mean RINGMPI_EAGER_LIMIT?"));
    ck_assert(is_reported("RINGMPI_EAGER_LIMIT", "lots", "must be a whole number"));
    ck_assert(is_reported("RINGMPI_CHECK", "2", "must be on or off"));
    ck_assert(is_reported("RINGMPI_SIMD", "mmx", "must be baseline, avx2 or avx512. Using"));
    ck_assert(is_reported("RINGMPI_CHECK", "on\r", "is 'on?'"));
}
END_TEST

START_TEST(every_initial_value_is_valid)
{
    for (enum setting_id id = 0; id < SETTING_COUNT; id++)
        ck_assert_msg(setting_assign(id, settings[id].initial), "%s", settings[id].name);
}
END_TEST

UNIT_MAIN(values_take_suffixes_and_any_letter_case, mistakes_are_named,
          every_initial_value_is_valid)
