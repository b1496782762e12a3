/* Categories, which group the variables and events. */
#include "impl/tool.h"
#include "lib/tool/tool.h"
#include "shm/settings/settings.h"

#include <string.h>

static const struct {
    const char *name, *help;
} categories[] = {
    {"transport", "Rings, pools and waiting"},
    {"collectives", "The choice of algorithms"},
    {"files", "MPI-IO"},
    {"processes", "Starting and ending processes"},
    {"debugging", "Deadlock detection and checking"},
};

static const struct catalog category_catalog = {CATALOG(categories)};

static const char *category_of(const struct catalog *catalog, int index)
{
    if (catalog == &control_catalog)
        return settings[index].category;
    return catalog == &performance_catalog ? "transport" : "processes";
}

/* Returns how many of a catalog are in a category, and lists the first `capacity`. */
static int members(const struct catalog *catalog, int category, int capacity, int *indices)
{
    int count = 0;
    for (int i = 0; i < catalog->count; i++) {
        if (strcmp(category_of(catalog, i), categories[category].name) != 0)
            continue;
        if (count < capacity)
            indices[count] = i;
        count++;
    }
    return count;
}

static int list_members(const struct catalog *catalog, int category, int capacity, int *indices)
{
    int error = catalog_check(&category_catalog, category);
    if (!error && capacity > 0 && !indices)
        return MPI_T_ERR_INVALID;
    if (!error)
        members(catalog, category, capacity, indices);
    return error;
}

int impl_t_category_get_num(int *num_cat)
{
    return catalog_count(&category_catalog, num_cat);
}

int impl_t_category_get_index(const char *name, int *cat_index)
{
    return catalog_find(&category_catalog, name, cat_index);
}

int impl_t_category_get_info(int cat_index, char *name, int *name_len, char *desc, int *desc_len,
                             int *num_cvars, int *num_pvars, int *num_categories)
{
    int error = catalog_check(&category_catalog, cat_index);
    if (error)
        return error;
    tool_store_text(name, name_len, categories[cat_index].name);
    tool_store_text(desc, desc_len, categories[cat_index].help);
    TOOL_STORE(num_cvars, members(&control_catalog, cat_index, 0, NULL));
    TOOL_STORE(num_pvars, members(&performance_catalog, cat_index, 0, NULL));
    TOOL_STORE(num_categories, 0);
    return MPI_SUCCESS;
}

int impl_t_category_get_num_events(int cat_index, int *num_events)
{
    int error = catalog_check(&category_catalog, cat_index);
    if (!error)
        TOOL_STORE(num_events, members(&event_catalog, cat_index, 0, NULL));
    return error;
}

int impl_t_category_get_cvars(int cat_index, int len, int *indices)
{
    return list_members(&control_catalog, cat_index, len, indices);
}

int impl_t_category_get_pvars(int cat_index, int len, int *indices)
{
    return list_members(&performance_catalog, cat_index, len, indices);
}

int impl_t_category_get_events(int cat_index, int len, int *indices)
{
    return list_members(&event_catalog, cat_index, len, indices);
}

int impl_t_category_get_categories(int cat_index, int len, int *indices)
{
    static const struct catalog none_is_nested = {0};
    return list_members(&none_is_nested, cat_index, len, indices);
}

/* The categories never change. */
int impl_t_category_changed(int *update_number)
{
    TOOL_STORE(update_number, 0);
    return MPI_SUCCESS;
}
