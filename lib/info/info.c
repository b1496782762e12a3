#include "lib/info/info.h"

#include "impl/info.h"
#include "lib/object/checks.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct info_entry {
    struct map_node by_key, by_age;
    char *value;
    char key[];
};

static int count_keys(const struct info *info)
{
    return (int)map_size(&info->by_age);
}

static struct info_entry *entry_at(const struct info *info, int position)
{
    return MAP_ITEM(map_at(&info->by_age, position), struct info_entry, by_age);
}

static void delete_entry(struct info *info, struct info_entry *entry)
{
    map_remove(&info->by_key, &entry->by_key);
    map_remove(&info->by_age, &entry->by_age);
    free(entry->value);
    free(entry);
}

static void destroy_info(struct object *object)
{
    struct info *info = (struct info *)object;
    while (count_keys(info) > 0)
        delete_entry(info, entry_at(info, 0));
    free(info);
}

struct info *info_create(void)
{
    struct info *info = allocate_zeroed(1, sizeof *info);
    object_init(&info->object, OBJECT_INFO, destroy_info);
    return info;
}

static void append(struct info *info, const char *key, const char *value)
{
    static uint64_t serial;
    size_t key_bytes = strlen(key) + 1;
    struct info_entry *entry = allocate(sizeof *entry + key_bytes);
    memcpy(entry->key, key, key_bytes);
    entry->value = copy_string(value);
    map_insert(&info->by_key, &entry->by_key, text_key(entry->key));
    map_insert(&info->by_age, &entry->by_age, number_key(serial++));
}

struct info *info_copy(const struct info *source)
{
    struct info *info = info_create();
    for (int i = 0; source && i < count_keys(source); i++) {
        const struct info_entry *entry = entry_at(source, i);
        append(info, entry->key, entry->value);
    }
    return info;
}

static struct info_entry *find(const struct info *info, const char *key)
{
    return info ? MAP_ITEM(map_find(&info->by_key, text_key(key)), struct info_entry, by_key)
                : NULL;
}

void info_set(struct info *info, const char *key, const char *value)
{
    struct info_entry *entry = find(info, key);
    if (!entry) {
        append(info, key, value);
        return;
    }
    char *old_value = entry->value;
    entry->value = copy_string(value);
    free(old_value);
}

void info_set_number(struct info *info, const char *key, int64_t value)
{
    char text[sizeof "-9223372036854775808"];
    snprintf(text, sizeof text, "%" PRId64, value);
    info_set(info, key, text);
}

void info_set_flag(struct info *info, const char *key, bool value)
{
    info_set(info, key, value ? "true" : "false");
}

const char *info_get(const struct info *info, const char *key)
{
    const struct info_entry *entry = find(info, key);
    return entry ? entry->value : NULL;
}

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " ");
}

bool info_value_is(const struct info *info, const char *key, const char *word)
{
    const char *value = info_get(info, key);
    if (!value)
        return false;
    value = skip_spaces(value);
    return strncasecmp(value, word, strlen(word)) == 0 && !*skip_spaces(value + strlen(word));
}

bool info_get_flag(const struct info *info, const char *key, bool fallback)
{
    return fallback ? !info_value_is(info, key, "false") : info_value_is(info, key, "true");
}

int64_t info_get_number(const struct info *info, const char *key, int64_t fallback)
{
    const char *value = info_get(info, key);
    if (!value)
        return fallback;
    char *end;
    int64_t number = strtoll(value, &end, 10);
    return end != value && !*skip_spaces(end) ? number : fallback;
}

void copy_out_string(const char *text, char *buffer, int *capacity)
{
    *capacity = snprintf(buffer, (size_t)*capacity, "%s", text) + 1;
}

/* The bindings let a null info through, because everywhere else it means "no hints". */
static int check_info(const struct info *info)
{
    return check_handle(info, OBJECT_INFO, HANDLE_BITS(MPI_INFO_NULL), "info");
}

static int check_info_and_key(const struct info *info, const char *key)
{
    if (!info)
        return check_info(info);
    if (!key[0] || strlen(key) >= MPI_MAX_INFO_KEY)
        return fail(MPI_ERR_INFO_KEY, "key has %zu characters, but must have 1 to %d", strlen(key),
                    MPI_MAX_INFO_KEY - 1);
    return MPI_SUCCESS;
}

int impl_info_create(struct info **info)
{
    *info = info_create();
    return MPI_SUCCESS;
}

int impl_info_dup(struct info *info, struct info **newinfo)
{
    if (info)
        *newinfo = info_copy(info);
    return check_info(info);
}

int impl_info_free(struct info **info)
{
    if ((*info)->object.predefined)
        return fail(MPI_ERR_INFO, "MPI_INFO_ENV cannot be freed");
    object_retire_handle(&(*info)->object);
    object_release(&(*info)->object);
    *info = NULL;
    return MPI_SUCCESS;
}

int impl_info_set(struct info *info, const char *key, const char *value)
{
    int error = check_info_and_key(info, key);
    if (error)
        return error;
    if (strlen(value) > MPI_MAX_INFO_VAL)
        return fail(MPI_ERR_INFO_VALUE, "value has %zu characters, and the limit is %d",
                    strlen(value), MPI_MAX_INFO_VAL);
    info_set(info, key, value);
    return MPI_SUCCESS;
}

int impl_info_delete(struct info *info, const char *key)
{
    int error = check_info_and_key(info, key);
    if (error)
        return error;
    struct info_entry *entry = find(info, key);
    if (!entry)
        return fail(MPI_ERR_INFO_NOKEY, "info has no key \"%s\"", key);
    delete_entry(info, entry);
    return MPI_SUCCESS;
}

int impl_info_get_string(struct info *info, const char *key, int *buflen, char *value, int *flag)
{
    int error = check_info_and_key(info, key);
    if (error)
        return error;
    if (*buflen < 0)
        return reject_negative(MPI_ERR_ARG, *buflen, "buflen");
    if (*buflen > 0 && !value)
        return reject_null(MPI_ERR_ARG, "value");
    const char *text = info_get(info, key);
    *flag = text != NULL;
    if (text)
        copy_out_string(text, value, buflen);
    return MPI_SUCCESS;
}

int impl_info_get(struct info *info, const char *key, int valuelen, char *value, int *flag)
{
    if (valuelen < 0)
        return reject_negative(MPI_ERR_ARG, valuelen, "valuelen");
    int capacity = (int)min64(valuelen, MPI_MAX_INFO_VAL) + 1;
    return impl_info_get_string(info, key, &capacity, value, flag);
}

int impl_info_get_valuelen(struct info *info, const char *key, int *valuelen, int *flag)
{
    int capacity = 0;
    int error = impl_info_get_string(info, key, &capacity, NULL, flag);
    if (capacity > 0)
        *valuelen = capacity - 1;
    return error;
}

int impl_info_get_nkeys(struct info *info, int *nkeys)
{
    if (info)
        *nkeys = count_keys(info);
    return check_info(info);
}

int impl_info_get_nthkey(struct info *info, int n, char *key)
{
    if (!info)
        return check_info(info);
    if (n < 0 || n >= count_keys(info))
        return fail(MPI_ERR_ARG, "n is %d, and info has %d keys", n, count_keys(info));
    snprintf(key, MPI_MAX_INFO_KEY, "%s", entry_at(info, n)->key);
    return MPI_SUCCESS;
}
