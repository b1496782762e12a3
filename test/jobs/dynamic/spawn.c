/* Spawning. The program starts copies of itself, and their first argument gives their part.
 * Ranks: 1 2
 */
#include "test/jobs/comm/support.h"

#include <limits.h>

static char program[PATH_MAX];

static MPI_Comm spawn(char *part, int count, MPI_Comm parents)
{
    MPI_Comm children;
    int codes[] = {-1, -1, -1};
    MPI_Comm_spawn(program, (char *[]){part, NULL}, count, MPI_INFO_NULL, 0, parents, &children,
                   codes);
    EXPECT(codes[0] == MPI_SUCCESS && codes[count - 1] == MPI_SUCCESS);
    return children;
}

static void expect_ranks(MPI_Comm comm)
{
    expect_labels(comm, rank_in(comm), 0, 1, peer_count_of(comm));
}

/* Every protocol, round a ring of several jobs. */
static void pass_data_round(MPI_Comm comm)
{
    enum { LONGEST = 1 << 20 };
    int rank = rank_in(comm);
    int next = (rank + 1) % size_of(comm);
    int previous = (rank + size_of(comm) - 1) % size_of(comm);
    char *shared;
    MPI_Alloc_mem(2 * (MPI_Aint)LONGEST, MPI_INFO_NULL, &shared);
    char *buffers[] = {shared, job_allocate(2 * (size_t)LONGEST)};
    for (int i = 0; i < 2; i++) {
        for (int bytes = 16; bytes <= LONGEST; bytes *= 256) {
            fill_pattern(buffers[i], (size_t)bytes, rank);
            MPI_Sendrecv(buffers[i], bytes, MPI_BYTE, next, 0, buffers[i] + LONGEST, bytes,
                         MPI_BYTE, previous, 0, comm, MPI_STATUS_IGNORE);
            EXPECT(has_pattern(buffers[i] + LONGEST, (size_t)bytes, previous));
        }
    }
    free(buffers[1]);
    MPI_Free_mem(shared);
}

static void merge_and_talk(MPI_Comm inter, bool is_parent)
{
    MPI_Comm all;
    expect_ranks(inter);
    MPI_Intercomm_merge(inter, false, &all);
    EXPECT_EQUAL(rank_in(all), rank_in(inter) + (is_parent ? 0 : peer_count_of(inter)));
    pass_data_round(all);
    int sum;
    MPI_Allreduce(&(int){1}, &sum, 1, MPI_INT, MPI_SUM, all);
    EXPECT_EQUAL(sum, size_of(all));
    MPI_Comm_free(&all);
}

/* The first parent introduces its grandchild, whom only its child knows, to itself. */
static void meet_third_generation(MPI_Comm local, MPI_Comm bridge, int expected_peers)
{
    MPI_Comm inter;
    MPI_Intercomm_create(local, 0, bridge, 0, 9, &inter);
    EXPECT_EQUAL(peer_count_of(inter), expected_peers);
    expect_ranks(inter);
    MPI_Comm_disconnect(&inter);
}

static void play_descendant(MPI_Comm parent, bool is_child)
{
    MPI_Comm grandchild = is_child ? spawn("grandchild", 1, MPI_COMM_WORLD) : parent;
    MPI_Comm descendants;
    MPI_Intercomm_merge(grandchild, !is_child, &descendants);
    meet_third_generation(descendants, parent, 1);
    MPI_Comm_free(&descendants);
    if (is_child)
        MPI_Comm_disconnect(&grandchild);
}

static void expect_variable(const char *name, const char *expected)
{
    const char *value = getenv(name);
    EXPECT(value && expected ? strcmp(value, expected) == 0 : value == expected);
}

static void report_surroundings(MPI_Comm parent, char **argv)
{
    char text[PATH_MAX + 64];
    char folder[PATH_MAX];
    int *appnum;
    int found;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, &appnum, &found);
    snprintf(text, sizeof text, "%d of %d: %s in %s", *appnum, world_size, argv[2] ? argv[2] : "-",
             getcwd(folder, sizeof folder));
    expect_variable("ONE", *appnum == 0 ? "1 = one" : "uno");
    expect_variable("TWO", *appnum == 0 ? "" : NULL);
    expect_variable("THREE", *appnum == 0 ? "3" : "inherited");
    expect_info(MPI_INFO_ENV, "mpi_initial_errhandler", "mpi_errors_return");
    EXPECT_CLASS(MPI_Send(text, -1, MPI_CHAR, 0, 0, parent), MPI_ERR_COUNT);
    MPI_Send(text, (int)strlen(text) + 1, MPI_CHAR, 0, 0, parent);
}

static void expect_report(MPI_Comm children, int child, const char *expected)
{
    char text[PATH_MAX + 64];
    MPI_Recv(text, sizeof text, MPI_CHAR, child, 0, children, MPI_STATUS_IGNORE);
    EXPECT(strcmp(text, expected) == 0);
}

static void test_spawn_multiple(void)
{
    char *folder = strdup(program);
    char *bare_name = strrchr(folder, '/') + 1;
    bare_name[-1] = '\0';
    MPI_Info infos[] = {info_with("wdir", "/"), info_with("wdir", "/proc")};
    MPI_Info_set(infos[0], "mpi_initial_errhandler", "MPI_ERRORS_RETURN");
    MPI_Info_set(infos[1], "path", folder);
    MPI_Info_set(infos[0], "env", "ONE=1 = one\r\n\r\nPATH\nTWO=\n");
    MPI_Info_set(infos[0], "ompi_param", "THREE=3");
    MPI_Info_set(infos[1], "PMIX_ENVAR", "ONE=uno");
    unsetenv("TWO");
    setenv("THREE", "inherited", true);
    char **arguments[] = {(char *[]){"report", "two words", NULL}, (char *[]){"report", NULL}};
    MPI_Comm children;
    int root = world_size - 1;
    bool is_root = world_rank == root;
    MPI_Comm_spawn_multiple(is_root ? 2 : -1, is_root ? (char *[]){program, bare_name} : NULL,
                            arguments, (int[]){1, 2}, infos, root, MPI_COMM_WORLD, &children,
                            MPI_ERRCODES_IGNORE);
    if (world_rank == 0) {
        expect_report(children, 0, "0 of 3: two words in /");
        expect_report(children, 2, "1 of 3: - in /proc");
        expect_report(children, 1, "1 of 3: - in /proc");
    }
    MPI_Comm_disconnect(&children);
    MPI_Info_free(&infos[0]);
    MPI_Info_free(&infos[1]);
    free(folder);
}

static void test_failures(void)
{
    MPI_Comm children;
    int codes[2] = {0};
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    EXPECT_CLASS(MPI_Comm_spawn("./no-such-program", MPI_ARGV_NULL, 2, MPI_INFO_NULL, 0,
                                MPI_COMM_WORLD, &children, codes),
                 MPI_ERR_SPAWN);
    EXPECT(children == MPI_COMM_NULL);
    EXPECT_CLASS(codes[1], MPI_ERR_SPAWN);
    EXPECT_CLASS(MPI_Comm_spawn(program, MPI_ARGV_NULL, -1, MPI_INFO_NULL, 0, MPI_COMM_WORLD,
                                &children, codes),
                 MPI_ERR_ARG);
    EXPECT_CLASS(MPI_Comm_spawn(program, (char *[]){"session", NULL}, 1, MPI_INFO_NULL, 0,
                                MPI_COMM_WORLD, &children, codes),
                 MPI_ERR_SPAWN);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
}

static void play_parent(void)
{
    test_failures();
    MPI_Comm children = spawn("merge", 2, MPI_COMM_WORLD);
    merge_and_talk(children, true);
    MPI_Comm_disconnect(&children);
    test_spawn_multiple();
    if (world_rank == 0) {
        children = spawn("child", 1, MPI_COMM_SELF);
        meet_third_generation(MPI_COMM_SELF, children, 2);
        MPI_Comm_disconnect(&children);
    }
}

static void play_child(MPI_Comm parent, char **argv)
{
    char name[MPI_MAX_OBJECT_NAME];
    int length;
    MPI_Comm_get_name(parent, name, &length);
    EXPECT(strcmp(name, "MPI_COMM_PARENT") == 0);
    if (strcmp(argv[1], "merge") == 0)
        merge_and_talk(parent, false);
    else if (strcmp(argv[1], "report") == 0)
        report_surroundings(parent, argv);
    else
        play_descendant(parent, strcmp(argv[1], "child") == 0);
    MPI_Comm_disconnect(&parent);
    MPI_Comm_get_parent(&parent);
    EXPECT(parent == MPI_COMM_NULL);
}

int main(int argc, char **argv)
{
    EXPECT(readlink("/proc/self/exe", program, PATH_MAX - 1) > 0);
    if (argc > 1 && strcmp(argv[1], "session") == 0) {
        MPI_Session session;
        MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
        return MPI_Session_finalize(&session);
    }
    job_start();
    MPI_Comm parent;
    MPI_Comm_get_parent(&parent);
    EXPECT_EQUAL(parent == MPI_COMM_NULL, argc == 1);
    if (parent == MPI_COMM_NULL)
        play_parent();
    else
        play_child(parent, argv);
    return job_finish();
}
