/* Looks things up in MPI_T's numbered lists: catalogs and enumerations. */
#include "impl/tool.h"
#include "lib/tool/tool.h"

#include <string.h>

int catalog_count(const struct catalog *catalog, int *count)
{
    TOOL_STORE(count, catalog->count);
    return tool_check_started();
}

int catalog_find(const struct catalog *catalog, const char *name, int *index)
{
    int error = tool_check_started();
    if (error)
        return error;
    for (int i = 0; name && i < catalog->count; i++) {
        if (strcmp(name, catalog->name(i)) == 0) {
            TOOL_STORE(index, i);
            return MPI_SUCCESS;
        }
    }
    return MPI_T_ERR_INVALID_NAME;
}

int catalog_check(const struct catalog *catalog, int index)
{
    int error = tool_check_started();
    return !error && (index < 0 || index >= catalog->count) ? MPI_T_ERR_INVALID_INDEX : error;
}

static int count_items(const struct enumeration *enumeration, int *count)
{
    int error = tool_check_started();
    if (error || !enumeration)
        return error ? error : MPI_T_ERR_INVALID_HANDLE;
    for (*count = 0; enumeration->items[*count];)
        ++*count;
    return MPI_SUCCESS;
}

int impl_t_enum_get_info(MPI_T_enum enumtype, int *num, char *name, int *name_len)
{
    const struct enumeration *enumeration = (const struct enumeration *)enumtype;
    int count;
    int error = count_items(enumeration, &count);
    if (error)
        return error;
    TOOL_STORE(num, count);
    tool_store_text(name, name_len, enumeration->name);
    return MPI_SUCCESS;
}

int impl_t_enum_get_item(MPI_T_enum enumtype, int indx, int *value, char *name, int *name_len)
{
    const struct enumeration *enumeration = (const struct enumeration *)enumtype;
    int count;
    int error = count_items(enumeration, &count);
    if (error)
        return error;
    if (indx < 0 || indx >= count)
        return MPI_T_ERR_INVALID_INDEX;
    TOOL_STORE(value, indx);
    tool_store_text(name, name_len, enumeration->items[indx]);
    return MPI_SUCCESS;
}
