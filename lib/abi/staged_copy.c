#include "lib/abi/staged_copy.h"

#include "dtype/cursor.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static inline void copy_element(char *to, const char *from, int64_t bytes)
{
    if (bytes == sizeof(double))
        memcpy(to, from, sizeof(double));
    else if (bytes == sizeof(float))
        memcpy(to, from, sizeof(float));
    else
        memcpy(to, from, (size_t)bytes);
}

/* Returns the address of the next element. */
static inline char *advance(const struct section *section, int64_t *position, char *element)
{
    for (int i = 0; i < section->rank; i++) {
        if (++position[i] < section->extents[i])
            return element + section->strides[i];
        element -= (section->extents[i] - 1) * section->strides[i];
        position[i] = 0;
    }
    return element;
}

static void fill(struct staged_copy *copy)
{
    const struct section *section = &copy->section;
    int64_t position[MAX_SECTION_RANK] = {0};
    char *element = section->base;
    for (int64_t done = 0; done < copy->bytes; done += section->element_bytes) {
        copy_element(copy->data + done, element, section->element_bytes);
        element = advance(section, position, element);
    }
    if (copy->compares)
        memcpy(copy->written_mask, copy->data, (size_t)copy->bytes);
    copy->is_pending = true;
}

static void copy_back(struct staged_copy *copy)
{
    const struct section *section = &copy->section;
    int64_t position[MAX_SECTION_RANK] = {0};
    char *element = section->base;
    for (int64_t i = 0; copy->compares && i < copy->bytes; i++)
        copy->written_mask[i] = (char)(copy->written_mask[i] ^ copy->data[i]);
    for (int64_t done = 0; done < copy->written_bytes; done += section->element_bytes) {
        int64_t bytes = min64(section->element_bytes, copy->written_bytes - done);
        if (!copy->written_mask)
            copy_element(element, copy->data + done, bytes);
        else
            for (int64_t i = 0; i < bytes; i++)
                if (copy->written_mask[done + i])
                    element[i] = copy->data[done + i];
        element = advance(section, position, element);
    }
}

static void fill_all(struct request_rider *rider)
{
    for (struct staged_copy *copy = (struct staged_copy *)rider; copy; copy = copy->next)
        fill(copy);
}

static void copy_all_back(struct request_rider *rider)
{
    for (struct staged_copy *copy = (struct staged_copy *)rider; copy; copy = copy->next) {
        if (copy->is_pending && copy->is_written)
            copy_back(copy);
        copy->is_pending = false;
    }
}

static void destroy_all(struct request_rider *rider)
{
    copy_all_back(rider);
    for (struct staged_copy *copy = (struct staged_copy *)rider, *next; copy; copy = next) {
        next = copy->next;
        free(copy);
    }
}

static void mark_written(struct buffer mask)
{
    char ones[KIB];
    memset(ones, UCHAR_MAX, sizeof ones);
    struct cursor cursor;
    cursor_open(&cursor, mask);
    for (int64_t left = buffer_bytes(mask); left > 0; left -= KIB)
        cursor_unpack(&cursor, ones, min64(left, KIB));
}

struct staged_copy *staged_copy_create(const struct section *section, enum section_use use,
                                       struct buffer used, int64_t needed)
{
    int64_t bytes = round_up(needed, section->element_bytes);
    bool is_written = use != SECTION_READ && use != SECTION_READ_LATER;
    bool compares = use == SECTION_WRITTEN_LATER && !used.type;
    bool has_holes = used.type && (!buffer_is_dense(used) || used.type->true_lb != 0);
    bool masked = compares || (is_written && has_holes);
    struct staged_copy *copy = malloc(sizeof *copy + (size_t)(masked ? 2 * bytes : bytes));
    if (!copy)
        return NULL;
    *copy = (struct staged_copy){.rider = {fill_all, copy_all_back, destroy_all},
                                 .section = *section,
                                 .bytes = bytes,
                                 .is_written = is_written,
                                 .written_bytes = needed,
                                 .compares = compares};
    if (masked)
        used.base = copy->written_mask = memset(copy->data + bytes, 0, (size_t)bytes);
    if (masked && !compares && bytes > 0)
        mark_written(used);
    fill(copy);
    return copy;
}

struct staged_copy *staged_copy_preserve(struct buffer used, int64_t needed)
{
    struct staged_copy *copy = malloc(sizeof *copy + (size_t)needed);
    if (!copy)
        return NULL;
    *copy = (struct staged_copy){.rider = {fill_all, copy_all_back, destroy_all}};
    struct buffer kept = used;
    kept.base = copy->data;
    buffer_copy(kept, used);
    return copy;
}
