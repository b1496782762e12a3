/* A forked child has its own copy of MPI_Alloc_mem and window memory, as of the fork.
 *
 * Ranks: 2
 */
#include "test/jobs/rma/windows.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

/* A long block is copied in the background. */
enum { SHORT_BYTES = 5000, LONG_BYTES = 5 << 20, MARK_PITCH = 1000 };
enum { BEFORE_FORK = 1, BY_PARENT, BY_CHILD };

static void mark(char *memory, size_t bytes, char value)
{
    for (size_t i = 0; i < bytes; i += MARK_PITCH)
        memory[bytes - 1 - i] = value;
}

static bool is_marked(const char *memory, size_t bytes, char value)
{
    for (size_t i = 0; i < bytes; i += MARK_PITCH)
        if (memory[bytes - 1 - i] != value)
            return false;
    return true;
}

struct child {
    pid_t pid;
    int gate; /* the child goes on when the parent closes this */
};

static struct child fork_behind_gate(void)
{
    int ends[2];
    EXPECT_EQUAL(pipe(ends), 0);
    pid_t pid = fork();
    EXPECT(pid >= 0);
    close(ends[pid == 0]);
    if (pid == 0)
        EXPECT_EQUAL(read(ends[0], &(char){0}, 1), 0);
    return (struct child){pid, ends[1]};
}

static void expect_success_of(pid_t pid)
{
    int status = -1;
    EXPECT_EQUAL(waitpid(pid, &status, 0), pid);
    EXPECT_EQUAL(status, 0);
}

static void let_finish(struct child child)
{
    close(child.gate);
    expect_success_of(child.pid);
}

static char *allocate_marked(size_t bytes)
{
    char *memory;
    MPI_Alloc_mem((MPI_Aint)bytes, MPI_INFO_NULL, &memory);
    mark(memory, bytes, BEFORE_FORK);
    return memory;
}

static void the_parent_does_not_reach_the_child(size_t bytes)
{
    char *written = allocate_marked(bytes);
    char *freed = allocate_marked(bytes);
    struct child child = fork_behind_gate();
    if (child.pid == 0)
        _exit(!is_marked(written, bytes, BEFORE_FORK) || !is_marked(freed, bytes, BEFORE_FORK));
    mark(written, bytes, BY_PARENT);
    MPI_Free_mem(freed);
    MPI_Alloc_mem((MPI_Aint)bytes, MPI_INFO_NULL, &freed);
    let_finish(child);
    MPI_Free_mem(written);
    MPI_Free_mem(freed);
}

static void descendants_do_not_reach_the_parent(size_t bytes)
{
    char *memory = allocate_marked(bytes);
    pid_t child = fork();
    if (child == 0) {
        struct child grandchild = fork_behind_gate();
        if (grandchild.pid == 0)
            _exit(!is_marked(memory, bytes, BEFORE_FORK));
        mark(memory, bytes, BY_CHILD);
        let_finish(grandchild);
        MPI_Free_mem(memory);
        mark(allocate_marked(bytes), bytes, BY_CHILD);
        _exit(0);
    }
    expect_success_of(child);
    char *later;
    MPI_Alloc_mem((MPI_Aint)bytes, MPI_INFO_NULL, &later);
    mark(later, bytes, BY_PARENT);
    EXPECT(is_marked(memory, bytes, BEFORE_FORK));
    MPI_Free_mem(memory);
    MPI_Free_mem(later);
}

/* The child looks at its rank's memory and the other rank's, after both have changed. */
static void windows_are_copied_and_stay_shared(enum window_kind kind)
{
    struct window window = window_open(kind, SHORT_BYTES);
    char *others;
    MPI_Win_shared_query(window.handle, 1 - world_rank, &(MPI_Aint){0}, &(int){0}, &others);
    mark(window.memory, SHORT_BYTES, BEFORE_FORK);
    MPI_Win_fence(0, window.handle);
    struct child child = fork_behind_gate();
    if (child.pid == 0) {
        bool is_intact = is_marked(window.memory, SHORT_BYTES, BEFORE_FORK) &&
                         is_marked(others, SHORT_BYTES, BEFORE_FORK);
        mark(window.memory, SHORT_BYTES, BY_CHILD);
        mark(others, SHORT_BYTES, BY_CHILD);
        _exit(!is_intact);
    }
    MPI_Win_fence(0, window.handle);
    mark(others, SHORT_BYTES, BY_PARENT);
    MPI_Win_fence(0, window.handle);
    let_finish(child);
    MPI_Win_fence(0, window.handle);
    EXPECT(is_marked(window.memory, SHORT_BYTES, BY_PARENT));
    window_close(&window);
}

static void a_child_may_stop_itself(void)
{
    char *memory = allocate_marked(LONG_BYTES);
    pid_t child = fork();
    if (child == 0)
        _exit(raise(SIGSTOP));
    EXPECT_EQUAL(waitpid(child, NULL, WUNTRACED), child);
    kill(child, SIGCONT);
    expect_success_of(child);
    MPI_Free_mem(memory);
}

int main(void)
{
    job_start();
    const size_t sizes[] = {SHORT_BYTES, LONG_BYTES};
    for (int i = 0; i < LENGTH(sizes); i++) {
        the_parent_does_not_reach_the_child(sizes[i]);
        descendants_do_not_reach_the_parent(sizes[i]);
    }
    windows_are_copied_and_stay_shared(ON_ALLOCATED);
    windows_are_copied_and_stay_shared(ON_SHARED);
    a_child_may_stop_itself();
    return job_finish();
}
