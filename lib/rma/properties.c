/* What a user can ask of a window or keep on it: memory, group, name and attributes. */
#include "impl/window.h"
#include "lib/rma/window.h"

#include <stdio.h>
#include <string.h>

/* NULL unless this process can load from it, which it never can from another pretend node. */
static void *shared_memory_of(const struct win *win, int rank)
{
    bool is_near = peer_node(win->comm->peers[rank]) == peer_node(peer_self());
    return is_near ? win->targets[rank].memory : NULL;
}

static int first_rank_with_memory(const struct win *win)
{
    for (int rank = 0; rank < win->size; rank++)
        if (shared_memory_of(win, rank) && win->targets[rank].size > 0)
            return rank;
    return 0;
}

int impl_win_shared_query(struct win *win, int rank, MPI_Aint *size, int64_t *disp_unit,
                          void *baseptr)
{
    if (win->flavor == MPI_WIN_FLAVOR_DYNAMIC)
        return fail(MPI_ERR_RMA_FLAVOR, "a dynamic window has no memory to query");
    if (rank == MPI_PROC_NULL)
        rank = first_rank_with_memory(win);
    if (!win_has_rank(win, rank))
        return win_check_null_rank(win, rank, "rank");
    const struct target *target = &win->targets[rank];
    win_show_memory(win, rank);
    void *memory = shared_memory_of(win, rank);
    *size = memory ? target->size : 0;
    *disp_unit = target->disp_unit;
    memcpy(baseptr, &memory, sizeof memory);
    return MPI_SUCCESS;
}

int impl_win_get_group(struct win *win, struct group **group)
{
    *group = group_share(win->comm->group);
    return MPI_SUCCESS;
}

int impl_win_set_name(struct win *win, const char *win_name)
{
    snprintf(win->name, sizeof win->name, "%.*s", object_name_length(win_name), win_name);
    return MPI_SUCCESS;
}

int impl_win_get_name(struct win *win, char *win_name, int *resultlen)
{
    *resultlen = snprintf(win_name, MPI_MAX_OBJECT_NAME, "%s", win ? win->name : "MPI_WIN_NULL");
    return MPI_SUCCESS;
}

int impl_win_get_attr(struct win *win, int win_keyval, void *attribute_val, int *flag)
{
    static int model = MPI_WIN_UNIFIED;
    struct target *own = win_own_target(win);
    switch (win_keyval) {
    case MPI_WIN_BASE:
        return attribute_give(own->memory, (MPI_Aint)own->address, attribute_val, flag);
    case MPI_WIN_SIZE:
        return attribute_give(&own->size, own->size, attribute_val, flag);
    case MPI_WIN_DISP_UNIT:
        return attribute_give(&win->disp_unit, own->disp_unit, attribute_val, flag);
    case MPI_WIN_CREATE_FLAVOR:
        return attribute_give(&win->flavor, win->flavor, attribute_val, flag);
    case MPI_WIN_MODEL:
        return attribute_give(&model, model, attribute_val, flag);
    default:
        return attribute_get(&win->object, win_keyval, attribute_val, flag);
    }
}
