/* Looks things up in MPI_T's numbered lists: catalogs and enumerations. */
#include "impl/tool.h"
#include "lib/tool/tool.h"

#include <string.h>

int catalog_count(const struct catalog *catalog, int *count)
{
    TOOL_STORE(count, catalog->count);
    return MPI_SUCCESS;
}

int catalog_find(const struct catalog *catalog, const char *name, int *index)
{
    for (int i = 0; name && i < catalog->count; i++) {
        if (strcmp(name, catalog_name(catalog, i)) == 0) {
            TOOL_STORE(index, i);
            return MPI_SUCCESS;
        }
    }
    return MPI_T_ERR_INVALID_NAME;
}

int catalog_check(const struct catalog *catalog, int index)
{
    return index < 0 || index >= catalog->count ? MPI_T_ERR_INVALID_INDEX : MPI_SUCCESS;
}

static int count_items(const struct enumeration *enumeration)
{
    int count = 0;
    while (enumeration->items[count])
        count++;
    return count;
}

int impl_t_enum_get_info(MPI_T_enum enumtype, int *num, char *name, int *name_len)
{
    const struct enumeration *enumeration = (const struct enumeration *)enumtype;
    if (!enumeration)
        return MPI_T_ERR_INVALID_HANDLE;
    TOOL_STORE(num, count_items(enumeration));
    tool_store_text(name, name_len, enumeration->name);
    return MPI_SUCCESS;
}

int impl_t_enum_get_item(MPI_T_enum enumtype, int indx, int *value, char *name, int *name_len)
{
    const struct enumeration *enumeration = (const struct enumeration *)enumtype;
    if (!enumeration)
        return MPI_T_ERR_INVALID_HANDLE;
    if (indx < 0 || indx >= count_items(enumeration))
        return MPI_T_ERR_INVALID_INDEX;
    TOOL_STORE(value, indx);
    tool_store_text(name, name_len, enumeration->items[indx]);
    return MPI_SUCCESS;
}
