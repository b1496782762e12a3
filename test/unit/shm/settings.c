/* Settings are read as people write them. */
#include "shm/settings/settings.h"

#include "test/unit/unit.h"

#include <unistd.h>

START_TEST(values_take_suffixes_and_any_letter_case)
{
    setenv("RINGMPI_EAGER_LIMIT", "2k", 1);
    setenv("RINGMPI_DEADLOCK", "False", 1);
    setenv("RINGMPI_SIMD", "AVX2", 1);
    ck_assert_ptr_null(settings_find_mistake(environ));
    ck_assert_int_eq(setting_number(SETTING_EAGER_LIMIT), 2048);
    ck_assert_int_eq(setting_number(SETTING_DEADLOCK), 0);
    ck_assert_int_eq(setting_number(SETTING_SIMD), 1);
    ck_assert(!setting_assign(SETTING_EAGER_LIMIT, "9999999999999G"));
    ck_assert_int_eq(setting_number(SETTING_EAGER_LIMIT), 2048);
}
END_TEST

START_TEST(every_initial_value_is_valid)
{
    for (enum setting_id id = 0; id < SETTING_COUNT; id++)
        ck_assert_msg(setting_assign(id, settings[id].initial), "%s", settings[id].name);
}
END_TEST

UNIT_MAIN(values_take_suffixes_and_any_letter_case, every_initial_value_is_valid)
