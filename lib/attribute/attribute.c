/* An object's list of attributes. A callback may change the very list that it is called for. */
#include "lib/attribute/keyval.h"
#include "shm/base/map.h"

#include <stdlib.h>
#include <string.h>

struct attribute {
    struct map_node node;
    struct attribute *older, *newer;
    struct keyval *keyval;
    struct attribute_value value;
    bool is_leaving; /* its delete callback is running */
};

struct attributes {
    struct map by_keyval;
    struct attribute *newest;
};

static struct attribute *newest_of(const struct object *owner)
{
    return owner->attributes ? owner->attributes->newest : NULL;
}

static inline struct attribute *find(const struct object *owner, int keyval)
{
    if (!owner->attributes)
        return NULL;
    return MAP_ITEM(map_find(&owner->attributes->by_keyval, number_key((uint64_t)keyval)),
                    struct attribute, node);
}

static void add(struct object *owner, struct keyval *keyval, struct attribute_value value)
{
    struct attribute *attribute = allocate(sizeof *attribute);
    *attribute = (struct attribute){.older = newest_of(owner), .keyval = keyval, .value = value};
    if (attribute->older)
        attribute->older->newer = attribute;
    else
        owner->attributes = allocate_zeroed(1, sizeof *owner->attributes);
    owner->attributes->newest = attribute;
    map_insert(&owner->attributes->by_keyval, &attribute->node,
               number_key((uint64_t)keyval->number));
    keyval->references++;
}

static void discard(struct object *owner, struct attribute *attribute)
{
    struct attributes *attributes = owner->attributes;
    if (attribute->older)
        attribute->older->newer = attribute->newer;
    *(attribute->newer ? &attribute->newer->older : &attributes->newest) = attribute->older;
    map_remove(&attributes->by_keyval, &attribute->node);
    keyval_release(attribute->keyval);
    free(attribute);
    if (!attributes->newest) {
        free(attributes);
        owner->attributes = NULL;
    }
}

/* `attribute` may be NULL. It stays if its callback fails. */
static int delete_one(struct object *owner, struct attribute *attribute)
{
    if (!attribute || attribute->is_leaving)
        return MPI_SUCCESS;
    attribute->is_leaving = true;
    int error = keyval_delete_value(attribute->keyval, owner, &attribute->value);
    attribute->is_leaving = false;
    if (!error)
        discard(owner, attribute);
    return error;
}

int attribute_set(struct object *owner, int keyval, void *value)
{
    enum language language = caller_language();
    struct keyval *key;
    int error = keyval_find(keyval, owner->kind, &key);
    if (error)
        return error;
    key->references++;
    error = delete_one(owner, find(owner, keyval));
    if (!error)
        add(owner, key, value_from(language, (MPI_Aint)value));
    keyval_release(key);
    return error;
}

int attribute_give(void *for_c, MPI_Aint for_fortran, void *attribute_val, int *flag)
{
    void *value = caller_language() == LANGUAGE_C ? for_c : (void *)for_fortran;
    memcpy(attribute_val, &value, sizeof value);
    *flag = true;
    return MPI_SUCCESS;
}

int attribute_get(struct object *owner, int keyval, void *attribute_val, int *flag)
{
    struct attribute *found = find(owner, keyval);
    if (found)
        return attribute_give(value_for_c(&found->value), found->value.wide, attribute_val, flag);
    struct keyval *key;
    *flag = false;
    return keyval_find(keyval, owner->kind, &key);
}

int attribute_delete(struct object *owner, int keyval)
{
    struct keyval *key;
    int error = keyval_find(keyval, owner->kind, &key);
    return error ? error : delete_one(owner, find(owner, keyval));
}

static struct attribute *newest_staying(const struct object *owner)
{
    struct attribute *attribute = newest_of(owner);
    while (attribute && attribute->is_leaving)
        attribute = attribute->older;
    return attribute;
}

int attributes_delete_all(struct object *owner)
{
    int error = MPI_SUCCESS;
    while (!error && newest_staying(owner))
        error = delete_one(owner, newest_staying(owner));
    return error;
}

static int copy_one(struct object *owner, struct attribute *attribute, struct object *copy)
{
    struct keyval *keyval = attribute->keyval;
    struct attribute_value value;
    bool keep;
    int error = keyval_copy_value(keyval, owner, &attribute->value, &value, &keep);
    if (keep)
        add(copy, keyval, value);
    return error;
}

int attributes_copy(struct object *owner, struct object *copy)
{
    /* The keys, oldest first, in a list that no callback can reach. */
    struct object keys = {0};
    for (const struct attribute *each = newest_of(owner); each; each = each->older)
        add(&keys, each->keyval, each->value);

    int error = MPI_SUCCESS;
    while (newest_of(&keys)) {
        struct attribute *attribute = find(owner, newest_of(&keys)->keyval->number);
        if (attribute && !error)
            error = copy_one(owner, attribute, copy);
        discard(&keys, newest_of(&keys));
    }
    while (error && attributes_delete_all(copy) != MPI_SUCCESS)
        discard(copy, newest_of(copy));
    return error;
}
