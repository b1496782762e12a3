#include "lib/info/info.h"

#include "impl/info.h"
#include "lib/api/checks.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static void free_entry(struct info_entry *entry)
{
    free(entry->key);
    free(entry->value);
}

static void destroy_info(struct object *object)
{
    struct info *info = (struct info *)object;
    for (int i = 0; i < info->count; i++)
        free_entry(&info->entries[i]);
    free(info->entries);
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
    info->entries = reallocate(info->entries, ((size_t)info->count + 1) * sizeof *info->entries);
    info->entries[info->count++] = (struct info_entry){copy_string(key), copy_string(value)};
}

struct info *info_copy(const struct info *source)
{
    struct info *info = info_create();
    for (int i = 0; source && i < source->count; i++)
        append(info, source->entries[i].key, source->entries[i].value);
    return info;
}

static struct info_entry *find(const struct info *info, const char *key)
{
    for (int i = 0; info && i < info->count; i++)
        if (strcmp(info->entries[i].key, key) == 0)
            return &info->entries[i];
    return NULL;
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
    free_entry(entry);
    info->count--;
    memmove(entry, entry + 1, (size_t)(info->entries + info->count - entry) * sizeof *entry);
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
        *nkeys = info->count;
    return check_info(info);
}

int impl_info_get_nthkey(struct info *info, int n, char *key)
{
    if (!info)
        return check_info(info);
    if (n < 0 || n >= info->count)
        return fail(MPI_ERR_ARG, "n is %d, and info has %d keys", n, info->count);
    snprintf(key, MPI_MAX_INFO_KEY, "%s", info->entries[n].key);
    return MPI_SUCCESS;
}
