/* Ranks that fork. See test_fork.py. */
#include "../debugging/acts.h"

#include <sys/wait.h>
#include <unistd.h>

static MPI_Comm copy;
static MPI_Win window;

/* Runs `deed` in a child of rank 0, and expects the child to succeed or fail. */
static void in_child(void (*deed)(void), bool succeeds)
{
    if (world_rank != 0)
        return;
    pid_t child = fork();
    if (child == 0) {
        deed();
        exit(EXIT_SUCCESS);
    }
    int status;
    waitpid(child, &status, 0);
    EXPECT(WIFEXITED(status));
    EXPECT_EQUAL(WEXITSTATUS(status) == 0, succeeds);
}

static void expect_job_intact(void)
{
    int sum;
    MPI_Allreduce(&(int){1}, &sum, 1, MPI_INT, MPI_SUM, WORLD);
    EXPECT_EQUAL(sum, world_size);
    int has_message;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &has_message, MPI_STATUS_IGNORE);
    EXPECT(!has_message);
}

static void clean_up(void)
{
    MPI_Win_free(&window);
    MPI_Comm_free(&copy);
    MPI_Finalize();
}

static void clean_up_at_exit(void)
{
    atexit(clean_up);
}

static int announce_deletion(MPI_Comm comm, int keyval, void *value, void *state)
{
    (void)comm;
    (void)keyval;
    (void)state;
    puts(value);
    return MPI_SUCCESS;
}

static void exit_handlers(void)
{
    int keyval;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, announce_deletion, &keyval, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, keyval, "finalizing");
    MPI_Comm_free_keyval(&keyval);
    MPI_Comm_dup(WORLD, &copy);
    window = window_of_ints();
    in_child(clean_up_at_exit, true);
    expect_job_intact();
    MPI_Win_free(&window);
    MPI_Comm_free(&copy);
}

static void ask_local_questions(void)
{
    int number;
    MPI_Comm_size(WORLD, &number);
    EXPECT_EQUAL(number, world_size);
    MPI_Type_size(MPI_DOUBLE, &number);
    EXPECT_EQUAL(number, sizeof(double));
}

static void try_to_communicate(void)
{
    int number = 1;
    MPI_Session session;
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    EXPECT_CLASS(MPI_Send(&number, 1, MPI_INT, 1, 0, WORLD), MPI_ERR_OTHER);
    EXPECT_CLASS(MPI_Recv(&number, 1, MPI_INT, 1, 3, WORLD, MPI_STATUS_IGNORE), MPI_ERR_OTHER);
    EXPECT_CLASS(MPI_Put(&number, 1, MPI_INT, 1, 0, 1, MPI_INT, window), MPI_ERR_OTHER);
    EXPECT_CLASS(MPI_Barrier(WORLD), MPI_ERR_OTHER);
    EXPECT_CLASS(MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session), MPI_ERR_OTHER);
}

static void send_with_errors_fatal(void)
{
    send_int(1, 0);
}

static void calls(void)
{
    window = window_of_ints();
    MPI_Win_lock_all(0, window);
    if (world_rank == 1)
        send_int(0, 3);
    in_child(ask_local_questions, true);
    in_child(try_to_communicate, true);
    in_child(send_with_errors_fatal, false);
    if (world_rank == 0)
        EXPECT_EQUAL(receive_int(1, 3), 1);
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
    expect_job_intact();
}

static void abort_job(void)
{
    MPI_Abort(WORLD, 7);
}

static void aborts(void)
{
    in_child(abort_job, false);
    MPI_Barrier(WORLD);
    puts("survived");
}

/* The child lives on, and must not keep the name taken. */
static void publishes_again(void)
{
    char port[MPI_MAX_PORT_NAME];
    int ends[2];
    MPI_Open_port(MPI_INFO_NULL, port);
    MPI_Publish_name(port, MPI_INFO_NULL, port);
    EXPECT(pipe(ends) == 0);
    if (fork() == 0) {
        EXPECT(write(ends[1], "", 1) == 1);
        pause();
    }
    EXPECT(read(ends[0], &(char){0}, 1) == 1);
    MPI_Unpublish_name(port, MPI_INFO_NULL, port);
    MPI_Publish_name(port, MPI_INFO_NULL, port);
}

int main(int argc, char **argv)
{
    static const struct act acts[] = {ACT(exit_handlers), ACT(calls), ACT(aborts),
                                      ACT(publishes_again)};
    return argc < 2 || run_acts(acts, LENGTH(acts), argv + 1);
}
