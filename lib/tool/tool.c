/* Starts and ends the tool interface, and keeps its handles. */
#include "lib/tool/tool.h"

#include "impl/tool.h"
#include "lib/info/info.h"
#include "lib/object/lock.h"
#include "lib/process/runtime.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct map handles; /* by address */
static int start_count;
static bool ever_started, came_first;

int impl_t_init_thread(int required, int *provided)
{
    lock_acquire();
    if (!ever_started)
        came_first = !runtime.job;
    ever_started = true;
    start_count++;
    lock_release();
    TOOL_STORE(provided, required);
    return MPI_SUCCESS;
}

int impl_t_finalize(void)
{
    if (--start_count == 0)
        while (map_size(&handles) > 0)
            tool_handle_free(MAP_ITEM(map_last(&handles), struct tool_handle, node));
    return MPI_SUCCESS;
}

bool tool_is_started(void)
{
    return start_count > 0;
}

bool tool_came_first(void)
{
    return came_first;
}

void tool_store_text(char *buffer, int *length, const char *text)
{
    if (!length)
        return;
    if (buffer && *length > 0)
        snprintf(buffer, (size_t)*length, "%s", text);
    *length = (int)strlen(text) + 1;
}

void tool_store_no_hints(MPI_Info *info)
{
    TOOL_STORE(info, info_to_handle(info_create()));
}

void *tool_handle_create(enum tool_kind kind, size_t bytes, struct list *group)
{
    struct tool_handle *handle = allocate_zeroed(1, bytes);
    handle->kind = kind;
    list_init(&handle->link);
    list_init(&handle->members);
    map_insert(&handles, &handle->node, number_key((uintptr_t)handle));
    if (group)
        list_append(group, &handle->link);
    return handle;
}

int tool_handle_check(enum tool_kind kind, const void *handle)
{
    int error = kind == TOOL_SESSION ? MPI_T_ERR_INVALID_SESSION : MPI_T_ERR_INVALID_HANDLE;
    const struct tool_handle *found =
        MAP_ITEM(map_find(&handles, number_key((uintptr_t)handle)), struct tool_handle, node);
    return found && found->kind == kind ? MPI_SUCCESS : error;
}

void tool_handle_free(void *handle)
{
    struct tool_handle *freed = handle;
    for (struct list *link = freed->members.next, *next; link != &freed->members; link = next) {
        next = link->next;
        tool_handle_free(CONTAINER_OF(link, struct tool_handle, link));
    }
    list_remove(&freed->link);
    map_remove(&handles, &freed->node);
    free(handle);
}
