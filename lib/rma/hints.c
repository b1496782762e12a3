#include "lib/rma/hints.h"

#include "impl/window.h"
#include "lib/info/info.h"
#include "lib/rma/window.h"

#include <stdio.h>
#include <string.h>

static const char *const flag_keys[WIN_FLAG_HINT_COUNT] = {"no_locks", "same_size",
                                                           "same_disp_unit"};
static const char *const ordering_names[] = {"rar", "raw", "war", "waw"};

static void update_orderings(struct win_hints *hints, const struct info *info)
{
    const char *list = info_get(info, "accumulate_ordering");
    unsigned orderings = 0;
    for (size_t i = 0; list && i < ARRAY_LENGTH(ordering_names); i++)
        if (strcasestr(list, ordering_names[i]))
            orderings |= 1U << i;
    if (orderings || info_value_is(info, "accumulate_ordering", "none"))
        hints->orderings = orderings;
}

static void update(struct win_hints *hints, const struct info *info)
{
    for (int i = 0; i < WIN_FLAG_HINT_COUNT; i++)
        hints->flags[i] = info_get_flag(info, flag_keys[i], hints->flags[i]);
    if (info_value_is(info, "accumulate_ops", "same_op"))
        hints->only_same_op = true;
    if (info_value_is(info, "accumulate_ops", "same_op_no_op"))
        hints->only_same_op = false;
    int64_t granularity = info_get_number(info, "mpi_accumulate_granularity", -1);
    if (granularity >= 0)
        hints->granularity = granularity;
    update_orderings(hints, info);
}

void win_hints_init(struct win_hints *hints, const struct info *info)
{
    *hints = (struct win_hints){
        .orderings = (1U << ARRAY_LENGTH(ordering_names)) - 1,
        .alignment = block_alignment_hint(info),
        .allows_gaps = info_get_flag(info, "alloc_shared_noncontig", false),
    };
    update(hints, info);
}

int impl_win_set_info(struct win *win, struct info *info)
{
    update(&win->hints, info);
    return MPI_SUCCESS;
}

static void report_orderings(struct info *info, unsigned orderings)
{
    char list[sizeof ",rar,raw,war,waw"] = "";
    size_t length = 0;
    for (size_t i = 0; i < ARRAY_LENGTH(ordering_names); i++)
        if (orderings & 1U << i)
            length +=
                (size_t)snprintf(list + length, sizeof list - length, ",%s", ordering_names[i]);
    info_set(info, "accumulate_ordering", orderings ? list + 1 : "none");
}

int impl_win_get_info(struct win *win, struct info **info_used)
{
    const struct win_hints *hints = &win->hints;
    struct info *info = info_create();
    for (int i = 0; i < WIN_FLAG_HINT_COUNT; i++)
        info_set_flag(info, flag_keys[i], hints->flags[i]);
    report_orderings(info, hints->orderings);
    info_set(info, "accumulate_ops", hints->only_same_op ? "same_op" : "same_op_no_op");
    info_set_number(info, "mpi_accumulate_granularity", hints->granularity);
    info_set(info, "mpi_memory_alloc_kinds", INFO_MEMORY_KINDS);
    if (win->flavor == MPI_WIN_FLAVOR_SHARED)
        info_set_flag(info, "alloc_shared_noncontig", hints->allows_gaps);
    *info_used = info;
    return MPI_SUCCESS;
}
