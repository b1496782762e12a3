/* Starts and ends the tool interface, and keeps its handles. */
#include "lib/tool/tool.h"

#include "impl/tool.h"
#include "lib/info/info.h"
#include "lib/object/lock.h"
#include "lib/process/runtime.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct map handles;      /* by address */
static _Atomic int start_count; /* changes under the lock, and is read without it */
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
    lock_acquire();
    int error = tool_check_started();
    if (!error && --start_count == 0)
        while (map_size(&handles) > 0)
            tool_handle_free(MAP_ITEM(map_last(&handles), struct tool_handle, node));
    lock_release();
    return error;
}

int tool_check_started(void)
{
    return start_count > 0 ? MPI_SUCCESS : MPI_T_ERR_NOT_INITIALIZED;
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
    lock_acquire();
    TOOL_STORE(info, info_to_handle(info_create()));
    lock_release();
}

void *tool_handle_create(enum tool_kind kind, size_t bytes, struct list *group)
{
    struct tool_handle *handle = allocate_zeroed(1, bytes);
    handle->kind = kind;
    list_init(&handle->link);
    list_init(&handle->members);
    lock_acquire();
    map_insert(&handles, &handle->node, number_key((uintptr_t)handle));
    if (group)
        list_append(group, &handle->link);
    lock_release();
    return handle;
}

int tool_handle_check(enum tool_kind kind, const void *handle)
{
    int error = kind == TOOL_SESSION ? MPI_T_ERR_INVALID_SESSION : MPI_T_ERR_INVALID_HANDLE;
    lock_acquire();
    const struct tool_handle *found =
        MAP_ITEM(map_find(&handles, number_key((uintptr_t)handle)), struct tool_handle, node);
    if (found && found->kind == kind)
        error = MPI_SUCCESS;
    lock_release();
    return start_count > 0 ? error : MPI_T_ERR_NOT_INITIALIZED;
}

void tool_handle_free(void *handle)
{
    struct tool_handle *freed = handle;
    lock_acquire();
    for (struct list *link = freed->members.next, *next; link != &freed->members; link = next) {
        next = link->next;
        tool_handle_free(CONTAINER_OF(link, struct tool_handle, link));
    }
    list_remove(&freed->link);
    map_remove(&handles, &freed->node);
    lock_release();
    free(handle);
}
