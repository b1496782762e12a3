#include "tools/diagnose/untrusted.h"

#include <string.h>
#include <unistd.h>

void untrusted_text(char *copy, const char *text, size_t bytes)
{
    memmove(copy, text, bytes - 1);
    copy[bytes - 1] = '\0';
    make_printable(copy);
}

bool untrusted_bool(const bool *value)
{
    return *(const unsigned char *)value != 0;
}

int untrusted_job_size(struct segment *segment)
{
    int size = __atomic_load_n(&job_of(segment)->size, __ATOMIC_RELAXED); /* reads it only once */
    bool is_sound = size >= 1 && size <= JOB_MAX_RANKS &&
                    sizeof(struct job) + (size_t)size * sizeof(struct process) <= segment->capacity;
    return is_sound ? size : 0;
}

void *untrusted_block(struct segment *segment, shm_offset offset, size_t bytes)
{
    uint64_t end =
        (uint64_t)min64((int64_t)segment->capacity, (int64_t)segment_zone_end(SEGMENT_ZONES - 1));
    bool is_sound = offset > 0 && offset % LINE_PAIR == 0 && offset < end &&
                    bytes <= end - offset &&
                    segment_zone_of(offset) == segment_zone_of(offset + bytes - 1);
    return is_sound ? segment_try_at(segment, offset) : NULL;
}

#define CLEAN(array) untrusted_text(array, array, sizeof(array))

void untrusted_site(struct site *copy, const struct site *site)
{
    memmove(copy, site, sizeof *copy);
    CLEAN(copy->call);
    copy->stack[sizeof copy->stack - 1] = '\0';
}

/* A read that may fail needs no check of the offset. It is short at the end of the file. */
bool untrusted_read_site(struct site *copy, const struct segment *segment, shm_offset offset)
{
    *copy = (struct site){0};
    bool was_read = offset > 0 && pread(segment->fd, copy, sizeof *copy, (off_t)offset) > 0;
    untrusted_site(copy, copy);
    return was_read && copy->self == offset;
}

struct activity *untrusted_activity(const struct activity *activity, int call_count)
{
    struct activity *copy = memcpy(allocate(sizeof *copy), activity, sizeof *copy);
    copy->call_count = call_count;
    copy->item_count = (int32_t)min64(max64(copy->item_count, 0), ACTIVITY_ITEMS);
    for (struct activity_call *call = copy->calls; call < copy->calls + call_count; call++) {
        CLEAN(call->name);
        CLEAN(call->arguments);
        CLEAN(call->action);
    }
    for (struct activity_item *item = copy->items; item < copy->items + copy->item_count; item++) {
        CLEAN(item->comm);
        item->kind = (int32_t)min64(max64(item->kind, 0), ITEM_KINDS - 1);
    }
    return copy;
}
