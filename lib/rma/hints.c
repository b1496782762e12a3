#include "lib/rma/hints.h"

#include "impl/window.h"
#include "lib/rma/window.h"

static void update_orderings(struct info *hints, const struct info *info)
{
    static const char *const names[] = {"rar", "raw", "war", "waw"};
    const char *wanted = info_get(info, "accumulate_ordering");
    char list[sizeof ",rar,raw,war,waw"] = "";
    size_t length = 0;
    for (size_t i = 0; wanted && i < ARRAY_LENGTH(names); i++)
        if (strcasestr(wanted, names[i]))
            length += (size_t)snprintf(list + length, sizeof list - length, ",%s", names[i]);
    if (length > 0 || info_value_is(info, "accumulate_ordering", "none"))
        info_set(hints, "accumulate_ordering", length > 0 ? list + 1 : "none");
}

static void update(struct info *hints, const struct info *info)
{
    static const char *const flags[] = {"no_locks", "same_size", "same_disp_unit"};
    for (size_t i = 0; i < ARRAY_LENGTH(flags); i++)
        info_set_flag(hints, flags[i],
                      info_get_flag(info, flags[i], info_get_flag(hints, flags[i], false)));
    update_orderings(hints, info);
    if (info_value_is(info, "accumulate_ops", "same_op"))
        info_set(hints, "accumulate_ops", "same_op");
    if (info_value_is(info, "accumulate_ops", "same_op_no_op"))
        info_set(hints, "accumulate_ops", "same_op_no_op");
    int64_t granularity = info_get_number(info, "mpi_accumulate_granularity", -1);
    if (granularity >= 0)
        info_set_number(hints, "mpi_accumulate_granularity", granularity);
}

struct info *win_hints_create(const struct info *info)
{
    struct info *hints = info_create();
    info_set(hints, "accumulate_ordering", "rar,raw,war,waw");
    info_set(hints, "accumulate_ops", "same_op_no_op");
    info_set(hints, "mpi_accumulate_granularity", "0");
    info_set(hints, "mpi_memory_alloc_kinds", INFO_MEMORY_KINDS);
    update(hints, info);
    return hints;
}

int impl_win_set_info(struct win *win, struct info *info)
{
    update(win->hints, info);
    return MPI_SUCCESS;
}

int impl_win_get_info(struct win *win, struct info **info_used)
{
    *info_used = info_copy(win->hints);
    return MPI_SUCCESS;
}
