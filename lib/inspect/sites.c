#include "lib/inspect/sites.h"

#include "lib/inspect/describe.h"

#include <string.h>

enum { BUCKETS = 512 };

/* Finds something in the segment by the one or two private addresses that it was made from. */
struct shared {
    const void *first_key, *second_key;
    shm_offset offset;
    uint64_t layout; /* in which a site's keys were last seen to mean it */
    struct shared *next;
};

static struct shared *buckets[BUCKETS];
static shm_offset first_site;

static struct shared *find_or_add(const void *first_key, const void *second_key)
{
    struct shared **link = &buckets[mix64((uintptr_t)first_key + (uintptr_t)second_key) % BUCKETS];
    while (*link && ((*link)->first_key != first_key || (*link)->second_key != second_key))
        link = &(*link)->next;
    if (!*link) {
        *link = allocate(sizeof **link);
        **link = (struct shared){.first_key = first_key, .second_key = second_key};
    }
    return *link;
}

static shm_offset share_site(const struct site *place)
{
    shm_offset offset = heap_allocate(&runtime.segment, sizeof(struct trace_site));
    struct trace_site *site = segment_at(&runtime.segment, offset);
    site->site = *place;
    site->self = offset;
    site->next = first_site;
    first_site = offset;
    return offset;
}

static bool is_at(shm_offset site, const struct code_address *code)
{
    const struct trace_site *known = segment_at(&runtime.segment, site);
    return known->site.code.address == code->address &&
           strcmp(known->site.code.module, code->module) == 0;
}

/* Another library may have come to lie where the caller's was. */
struct trace_site *site_of(const struct call *call)
{
    struct shared *shared = find_or_add(call->procedure, call->caller);
    uint64_t layout = code_layout_version();
    if (shared->layout != layout) {
        struct site place = {0};
        site_of_call(&place, call);
        if (!shared->offset || !is_at(shared->offset, &place.code))
            shared->offset = share_site(&place);
        shared->layout = layout;
    }
    return segment_at(&runtime.segment, shared->offset);
}

shm_offset sites_first(void)
{
    return first_site;
}

shm_offset share_name(const char *name)
{
    struct shared *shared = find_or_add(name, NULL);
    if (!shared->offset) {
        size_t bytes = strlen(name) + 1;
        shared->offset = heap_allocate(&runtime.segment, bytes);
        memcpy(segment_at(&runtime.segment, shared->offset), name, bytes);
    }
    return shared->offset;
}
