/* An object's list of attributes. A callback may change the very list that it is called for. */
#include "lib/attribute/keyval.h"

#include <stdlib.h>
#include <string.h>

struct attribute {
    struct map_node node;
    struct attribute *older, *newer;
    struct keyval *keyval;
    struct attribute_value value;
    bool is_leaving; /* its delete callback is running */
};

static inline struct attribute *find(const struct attributes *attributes, int keyval)
{
    return MAP_ITEM(map_find(&attributes->by_keyval, number_key((uint64_t)keyval)),
                    struct attribute, node);
}

static void add(struct attributes *attributes, struct keyval *keyval, struct attribute_value value)
{
    struct attribute *attribute = allocate(sizeof *attribute);
    *attribute = (struct attribute){.older = attributes->newest, .keyval = keyval, .value = value};
    if (attribute->older)
        attribute->older->newer = attribute;
    attributes->newest = attribute;
    map_insert(&attributes->by_keyval, &attribute->node, number_key((uint64_t)keyval->number));
    keyval->references++;
}

static void discard(struct attributes *attributes, struct attribute *attribute)
{
    if (attribute->older)
        attribute->older->newer = attribute->newer;
    *(attribute->newer ? &attribute->newer->older : &attributes->newest) = attribute->older;
    map_remove(&attributes->by_keyval, &attribute->node);
    keyval_release(attribute->keyval);
    free(attribute);
}

/* `attribute` may be NULL. It stays if its callback fails. */
static int delete_one(struct object *owner, struct attributes *attributes,
                      struct attribute *attribute)
{
    if (!attribute || attribute->is_leaving)
        return MPI_SUCCESS;
    attribute->is_leaving = true;
    int error = keyval_delete_value(attribute->keyval, owner, &attribute->value);
    attribute->is_leaving = false;
    if (!error)
        discard(attributes, attribute);
    return error;
}

int attribute_set(struct object *owner, struct attributes *attributes, int keyval, void *value)
{
    enum language language = caller_language();
    struct keyval *key;
    int error = keyval_find(keyval, owner->kind, &key);
    if (error)
        return error;
    key->references++;
    error = delete_one(owner, attributes, find(attributes, keyval));
    if (!error)
        add(attributes, key, value_from(language, (MPI_Aint)value));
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

int attribute_get(struct object *owner, struct attributes *attributes, int keyval,
                  void *attribute_val, int *flag)
{
    struct attribute *attribute = find(attributes, keyval);
    if (attribute)
        return attribute_give(value_for_c(&attribute->value), attribute->value.wide, attribute_val,
                              flag);
    struct keyval *key;
    *flag = false;
    return keyval_find(keyval, owner->kind, &key);
}

int attribute_delete(struct object *owner, struct attributes *attributes, int keyval)
{
    struct keyval *key;
    int error = keyval_find(keyval, owner->kind, &key);
    return error ? error : delete_one(owner, attributes, find(attributes, keyval));
}

static struct attribute *newest_staying(const struct attributes *attributes)
{
    struct attribute *attribute = attributes->newest;
    while (attribute && attribute->is_leaving)
        attribute = attribute->older;
    return attribute;
}

int attributes_delete_all(struct object *owner, struct attributes *attributes)
{
    int error = MPI_SUCCESS;
    while (!error && newest_staying(attributes))
        error = delete_one(owner, attributes, newest_staying(attributes));
    return error;
}

static int copy_one(struct object *owner, struct attribute *attribute, struct attributes *copied)
{
    struct keyval *keyval = attribute->keyval;
    struct attribute_value value;
    bool keep;
    int error = keyval_copy_value(keyval, owner, &attribute->value, &value, &keep);
    if (keep)
        add(copied, keyval, value);
    return error;
}

int attributes_copy(struct object *owner, struct attributes *attributes, struct object *copy,
                    struct attributes *copied)
{
    /* The keys, oldest first, in a list that no callback can reach. */
    struct attributes keys = {0};
    for (const struct attribute *each = attributes->newest; each; each = each->older)
        add(&keys, each->keyval, each->value);

    int error = MPI_SUCCESS;
    while (keys.newest) {
        struct attribute *attribute = find(attributes, keys.newest->keyval->number);
        if (attribute && !error)
            error = copy_one(owner, attribute, copied);
        discard(&keys, keys.newest);
    }
    while (error && attributes_delete_all(copy, copied) != MPI_SUCCESS)
        discard(copied, copied->newest);
    return error;
}
