#include "tools/diagnose/untrusted.h"

#include <ctype.h>
#include <string.h>

static void copy_printable(char *copy, const char *text, size_t bytes, char also_kept)
{
    memmove(copy, text, bytes - 1);
    copy[bytes - 1] = '\0';
    for (char *letter = copy; *letter; letter++)
        if (iscntrl((unsigned char)*letter) && *letter != also_kept)
            *letter = '?';
}

void untrusted_text(char *copy, const char *text, size_t bytes)
{
    copy_printable(copy, text, bytes, '\0');
}

void untrusted_lines(char *copy, const char *text, size_t bytes)
{
    copy_printable(copy, text, bytes, '\n');
    if (*copy)
        copy[strlen(copy) - 1] = '\n';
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

/* A module's name is a path, so it stays as it is. place_of() ends it, and cleans what it shows. */
struct story *untrusted_story(const struct story *story, int call_count)
{
    struct story *copy = memcpy(allocate(sizeof *copy), story, sizeof *copy);
    copy->call_count = call_count;
    copy->item_count = (int32_t)min64(max64(copy->item_count, 0), STORY_ITEMS);
    for (struct story_call *call = copy->calls; call < copy->calls + call_count; call++) {
        CLEAN(call->site.call);
        CLEAN(call->arguments);
        CLEAN(call->deed);
    }
    for (struct story_item *item = copy->items; item < copy->items + copy->item_count; item++)
        CLEAN(item->text);
    return copy;
}
