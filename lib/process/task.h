/* Work that runs from the progress loop, between packets. */
#pragma once

#include "shm/base/list.h"

struct task {
    /* Returns whether it got anywhere. It may schedule itself again, or free itself. A task that
     * waits on shared memory needs whoever changes that memory to ring this process's bell. */
    bool (*run)(struct task *task);
    struct list link;
    bool scheduled;
};

extern struct list scheduled_tasks;

/* False if every scheduled task has run in vain since, and so waits for the bell. */
extern bool tasks_may_move;

/* Runs the task once, in the next poll. */
static inline void task_schedule(struct task *task)
{
    tasks_may_move = true;
    if (task->scheduled)
        return;
    task->scheduled = true;
    list_append(&scheduled_tasks, &task->link);
}

static inline void task_cancel(struct task *task)
{
    if (task->scheduled)
        list_remove(&task->link);
    task->scheduled = false;
}
