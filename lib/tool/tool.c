/* Starts and ends the tool interface, and keeps its handles. */
#include "lib/tool/tool.h"

#include "impl/tool.h"
#include "lib/info/info.h"
#include "lib/runtime/lock.h"
#include "lib/runtime/runtime.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct list tool_handles = LIST_INITIALIZER(tool_handles);

static _Atomic int start_count;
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
        while (!list_is_empty(&tool_handles))
            tool_handle_free(tool_handles.next);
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

void *tool_handle_create(enum tool_kind kind, size_t bytes)
{
    struct tool_handle *handle = allocate_zeroed(1, bytes);
    handle->kind = kind;
    lock_acquire();
    list_append(&tool_handles, &handle->link);
    lock_release();
    return handle;
}

int tool_handle_check(enum tool_kind kind, const void *handle)
{
    int error = kind == TOOL_SESSION ? MPI_T_ERR_INVALID_SESSION : MPI_T_ERR_INVALID_HANDLE;
    lock_acquire();
    LIST_FOR_EACH (link, &tool_handles)
        if (link == handle && CONTAINER_OF(link, struct tool_handle, link)->kind == kind)
            error = MPI_SUCCESS;
    lock_release();
    return start_count > 0 ? error : MPI_T_ERR_NOT_INITIALIZED;
}

void tool_handle_free(void *handle)
{
    lock_acquire();
    list_remove(handle);
    lock_release();
    free(handle);
}
