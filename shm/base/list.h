/* An intrusive, circular, doubly linked list in private memory. */
#pragma once

#include "shm/base/base.h"

struct list {
    struct list *next, *previous;
};

#define LIST_INITIALIZER(list)                                                                     \
    {                                                                                              \
        &(list), &(list)                                                                           \
    }

/* The body must not remove `link`. */
#define LIST_FOR_EACH(link, head)                                                                  \
    for (struct list *link = (head)->next; (link) != (head); (link) = (link)->next)

static inline void list_init(struct list *list)
{
    list->next = list;
    list->previous = list;
}

static inline bool list_is_empty(const struct list *list)
{
    return list->next == list;
}

static inline void list_append(struct list *list, struct list *link)
{
    link->next = list;
    link->previous = list->previous;
    list->previous->next = link;
    list->previous = link;
}

static inline void list_remove(struct list *link)
{
    link->previous->next = link->next;
    link->next->previous = link->previous;
}
