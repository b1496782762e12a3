/* Control variables are the RINGMPI_* settings. They can be written until MPI starts. */
#include "impl/tool.h"
#include "lib/process/runtime.h"
#include "lib/tool/tool.h"
#include "shm/settings/settings.h"

#include <stdio.h>
#include <stdlib.h>

enum { TEXT_CAPACITY = 4096 };

struct control_handle {
    struct tool_handle handle;
    enum setting_id id;
};

const struct catalog control_catalog = {CATALOG(settings)};

static MPI_T_enum enumeration_of(enum setting_id id)
{
    static const char *const switch_items[] = {"off", "on", NULL};
    static struct enumeration enumerations[SETTING_COUNT];
    const char *const *items =
        settings[id].type == SETTING_SWITCH ? switch_items : settings[id].choices;
    if (!items)
        return MPI_T_ENUM_NULL;
    if (!enumerations[id].items)
        enumerations[id] = (struct enumeration){settings[id].name, items};
    return (MPI_T_enum)&enumerations[id];
}

int impl_t_cvar_get_num(int *num_cvar)
{
    return catalog_count(&control_catalog, num_cvar);
}

int impl_t_cvar_get_index(const char *name, int *cvar_index)
{
    return catalog_find(&control_catalog, name, cvar_index);
}

int impl_t_cvar_get_info(int cvar_index, char *name, int *name_len, int *verbosity,
                         MPI_Datatype *datatype, MPI_T_enum *enumtype, char *desc, int *desc_len,
                         int *bind, int *scope)
{
    int error = catalog_check(&control_catalog, cvar_index);
    if (error)
        return error;
    const struct setting *setting = &settings[cvar_index];
    tool_store_text(name, name_len, setting->name);
    tool_store_text(desc, desc_len, setting->help);
    TOOL_STORE(verbosity, MPI_T_VERBOSITY_USER_BASIC);
    TOOL_STORE(datatype, setting->type == SETTING_TEXT ? MPI_CHAR : MPI_INT);
    TOOL_STORE(enumtype, enumeration_of(cvar_index));
    TOOL_STORE(bind, MPI_T_BIND_NO_OBJECT);
    TOOL_STORE(scope, tool_came_first() ? MPI_T_SCOPE_ALL_EQ : MPI_T_SCOPE_READONLY);
    return MPI_SUCCESS;
}

int impl_t_cvar_handle_alloc(int cvar_index, void *obj_handle, MPI_T_cvar_handle *handle,
                             int *count)
{
    (void)obj_handle;
    int error = catalog_check(&control_catalog, cvar_index);
    if (error || !handle)
        return error ? error : MPI_T_ERR_INVALID;
    struct control_handle *control = tool_handle_create(TOOL_CONTROL, sizeof *control, NULL);
    control->id = cvar_index;
    *handle = (MPI_T_cvar_handle)control;
    TOOL_STORE(count, settings[cvar_index].type == SETTING_TEXT ? TEXT_CAPACITY : 1);
    return MPI_SUCCESS;
}

int impl_t_cvar_handle_free(MPI_T_cvar_handle *handle)
{
    int error = handle ? tool_handle_check(TOOL_CONTROL, *handle) : MPI_T_ERR_INVALID;
    if (error)
        return error;
    tool_handle_free(*handle);
    *handle = MPI_T_CVAR_HANDLE_NULL;
    return MPI_SUCCESS;
}

int impl_t_cvar_read(MPI_T_cvar_handle handle, void *buf)
{
    int error = buf ? tool_handle_check(TOOL_CONTROL, handle) : MPI_T_ERR_INVALID;
    if (error)
        return error;
    enum setting_id id = ((struct control_handle *)handle)->id;
    if (settings[id].type == SETTING_TEXT)
        snprintf(buf, TEXT_CAPACITY, "%s", setting_text(id));
    else
        *(int *)buf = (int)min64(setting_number(id), INT32_MAX);
    return MPI_SUCCESS;
}

/* The value as the environment would spell it. A bad choice stays a number, and is refused. */
static char *spell(const struct setting *setting, const void *value)
{
    if (setting->type == SETTING_TEXT)
        return copy_string(value);
    for (int i = 0; setting->choices && setting->choices[i]; i++)
        if (i == *(const int *)value)
            return copy_string(setting->choices[i]);
    return format_string("%d", *(const int *)value);
}

int impl_t_cvar_write(MPI_T_cvar_handle handle, const void *buf)
{
    int error = buf ? tool_handle_check(TOOL_CONTROL, handle) : MPI_T_ERR_INVALID;
    if (error)
        return error;
    enum setting_id id = ((struct control_handle *)handle)->id;
    char *text = spell(&settings[id], buf);
    if (runtime.job)
        error = MPI_T_ERR_CVAR_SET_NEVER;
    else if (!setting_assign(id, text))
        error = MPI_T_ERR_INVALID;
    free(text);
    return error;
}
