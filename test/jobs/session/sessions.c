/* Sessions alone, one after another, and beside the world model.
 * Ranks: 1 4
 */
#include "test/jobs/comm/support.h"

static MPI_Session seen_session;
static int seen_code;

static void note_error(MPI_Session *session, int *code, ...)
{
    seen_session = *session;
    seen_code = *code;
}

static MPI_Comm comm_from_set(MPI_Session session, const char *name)
{
    MPI_Group group;
    MPI_Comm comm;
    MPI_Group_from_session_pset(session, name, &group);
    MPI_Comm_create_from_group(group, "org.ringmpi.test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL,
                               &comm);
    MPI_Group_free(&group);
    return comm;
}

static void test_process_sets(MPI_Session session)
{
    int count;
    char name[MPI_MAX_PSET_NAME_LEN];
    int length = 0;
    MPI_Session_get_num_psets(session, MPI_INFO_NULL, &count);
    EXPECT_EQUAL(count, 2);
    MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 1, &length, NULL);
    MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 1, &length, name);
    EXPECT(length == sizeof "mpi://SELF" && strcmp(name, "mpi://SELF") == 0);

    MPI_Comm self = comm_from_set(session, name);
    expect_peers(self, world_rank, 0, 1);
    MPI_Comm_disconnect(&self);

    MPI_Info info;
    snprintf(name, sizeof name, "%d", world_size);
    MPI_Session_get_pset_info(session, "mpi://WORLD", &info);
    expect_info(info, "mpi_size", name);
    MPI_Info_free(&info);
    MPI_Session_get_info(session, &info);
    expect_info(info, "thread_level", "MPI_THREAD_SERIALIZED");
    MPI_Info_free(&info);
}

static void test_split_by_set(MPI_Comm all)
{
    MPI_Comm part;
    MPI_Info info = info_with("mpi_pset_name", "mpi://SELF");
    MPI_Comm_split_type(all, MPI_COMM_TYPE_RESOURCE_GUIDED, 0, info, &part);
    expect_peers(part, world_rank, 0, 1);
    MPI_Comm_free(&part);
    MPI_Info_free(&info);
}

static void test_intercommunicator(MPI_Session session)
{
    int side = world_rank % 2;
    MPI_Group all;
    MPI_Group local;
    MPI_Group remote;
    MPI_Comm inter;
    MPI_Group_from_session_pset(session, "mpi://WORLD", &all);
    MPI_Group_range_incl(all, 1, (int[][3]){{side, world_size - 1, 2}}, &local);
    MPI_Group_difference(all, local, &remote);
    MPI_Intercomm_create_from_groups(local, 1, remote, 1, "halves", MPI_INFO_NULL,
                                     MPI_ERRORS_RETURN, &inter);
    expect_peers(inter, !side, 2, world_size / 2);
    EXPECT_CLASS(MPI_Send(NULL, 0, MPI_INT, world_size, 0, inter), MPI_ERR_RANK);
    MPI_Comm_free(&inter);
    MPI_Group_free(&remote);
    MPI_Group_free(&local);
    MPI_Group_free(&all);
}

static void test_error_handler(MPI_Session session, MPI_Errhandler handler)
{
    MPI_Group group;
    MPI_Errhandler current;
    MPI_Session_set_errhandler(session, handler);
    MPI_Session_get_errhandler(session, &current);
    EXPECT(current == handler);
    MPI_Errhandler_free(&current);
    EXPECT_CLASS(MPI_Group_from_session_pset(session, "mpi://MOON", &group), MPI_ERR_ARG);
    EXPECT(seen_session == session && seen_code == MPI_ERR_ARG);
    MPI_Session_call_errhandler(session, MPI_ERR_OTHER);
    EXPECT_EQUAL(seen_code, MPI_ERR_OTHER);

    MPI_Comm self = comm_from_set(session, "mpi://SELF");
    MPI_Comm_set_errhandler(self, MPI_ERRORS_RETURN);
    EXPECT_CLASS(MPI_Comm_set_errhandler(self, handler), MPI_ERR_ERRHANDLER);
    MPI_Comm_free(&self);
}

static void test_constructors_use_the_given_handler(void)
{
    MPI_Session session;
    MPI_Info info = info_with("thread_level", "several");
    EXPECT_CLASS(MPI_Session_init(info, MPI_ERRORS_RETURN, &session), MPI_ERR_INFO_VALUE);
    MPI_Info_free(&info);
    EXPECT_CLASS(MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, NULL), MPI_ERR_ARG);
    EXPECT_CLASS(
        MPI_Comm_create_from_group(MPI_GROUP_EMPTY, "none", MPI_INFO_NULL, MPI_ERRORS_RETURN, NULL),
        MPI_ERR_ARG);
}

static void run_session(void)
{
    MPI_Session session;
    MPI_Errhandler handler;
    MPI_Info info = info_with("thread_level", "MPI_THREAD_SERIALIZED");
    MPI_Session_create_errhandler(note_error, &handler);
    MPI_Session_init(info, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Info_free(&info);

    MPI_Comm all = comm_from_set(session, "mpi://WORLD");
    world_rank = rank_in(all);
    world_size = size_of(all);
    expect_peers(all, 0, 1, world_size);
    test_process_sets(session);
    test_split_by_set(all);
    if (world_size > 1)
        test_intercommunicator(session);
    test_error_handler(session, handler);
    test_constructors_use_the_given_handler();

    /* Finalizing frees the communicator. */
    MPI_Session_finalize(&session);
    EXPECT(session == MPI_SESSION_NULL);
    MPI_Errhandler_free(&handler);
}

int main(void)
{
    run_session();
    run_session();
    int initialized;
    MPI_Initialized(&initialized);
    EXPECT(!initialized);

    MPI_Session outlasting;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &outlasting);
    job_start();
    run_session();
    MPI_Comm all = comm_from_set(outlasting, "mpi://WORLD");
    job_finish();
    expect_peers(all, 0, 1, world_size);
    MPI_Session_finalize(&outlasting);
    run_session();
    return EXIT_SUCCESS;
}
