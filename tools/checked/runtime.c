#include "tools/checked/runtime.h"

struct checked_runtime shared;
extern struct checked_runtime ringmpi_checked_runtime __attribute__((alias("shared")));

void touch_pass_on(const struct touch *touch)
{
    if (!shared.touched || touch->bytes == 0)
        return;
    uintptr_t last_page = (touch->address + touch->bytes - 1) >> WATCHED_PAGE_BITS;
    for (uintptr_t page = touch->address >> WATCHED_PAGE_BITS; page <= last_page; page++) {
        if (page_is_watched(touch->kind, page << WATCHED_PAGE_BITS)) {
            shared.touched(touch);
            return;
        }
    }
}
