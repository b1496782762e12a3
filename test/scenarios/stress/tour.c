/* Visits each subject of MPI once, and allocates nothing itself. Errors are fatal.
 * It needs two ranks. */
#include <mpi.h>
#include <stdio.h>

enum { COUNT = 40000, CALLS_FOR_A_BOARD = 6 };

static int rank, size;
static int sent[2 * COUNT], received[2 * COUNT];

static void expect(int actual, int wanted)
{
    if (actual != wanted) {
        fprintf(stderr, "tour: wrong result %d, not %d\n", actual, wanted);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static void messages(MPI_Comm comm, MPI_Datatype evens)
{
    MPI_Request requests[2];
    int next = (rank + 1) % size;
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    MPI_Ibsend(sent, 1, evens, next, 0, comm, &requests[0]);
    MPI_Irecv(received, COUNT, MPI_INT, MPI_ANY_SOURCE, 0, comm, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Sendrecv_replace(received, COUNT, MPI_INT, next, 1, MPI_ANY_SOURCE, 1, comm,
                         MPI_STATUS_IGNORE);
    expect(received[COUNT - 1], 2 * COUNT - 2);

    MPI_Psend_init(sent, 2, 10, MPI_INT, next, 2, comm, MPI_INFO_NULL, &requests[0]);
    MPI_Precv_init(received, 4, 5, MPI_INT, (rank + size - 1) % size, 2, comm, MPI_INFO_NULL,
                   &requests[1]);
    MPI_Startall(2, requests);
    MPI_Pready_range(0, 1, requests[0]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
    expect(received[19], 19);
}

static void collectives(MPI_Comm comm, MPI_Datatype evens)
{
    MPI_Request request;
    MPI_Neighbor_allgather(&size, 1, MPI_INT, received, 1, MPI_INT, comm);
    expect(received[1], size);
    MPI_Allreduce(sent, received, 1, evens, MPI_SUM, comm);
    expect(received[2], 2 * size);
    MPI_Iscan(sent, received, COUNT, MPI_INT, MPI_SUM, comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect(received[1], rank + 1);
    for (int i = 0; i < CALLS_FOR_A_BOARD; i++)
        MPI_Alltoall(MPI_IN_PLACE, 0, MPI_INT, received, COUNT / size, MPI_INT, comm);
    expect(received[1], rank + 1);
}

static void communicators(MPI_Comm comm)
{
    MPI_Comm alone, inter, merged, graph, copy;
    int keyval, found, *value;
    MPI_Comm_split(comm, rank, 0, &alone);
    MPI_Intercomm_create(alone, 0, comm, 1 - rank, 0, &inter);
    MPI_Intercomm_merge(inter, rank, &merged);
    MPI_Dist_graph_create(merged, 1, &rank, (int[]){1}, (int[]){0}, MPI_UNWEIGHTED, MPI_INFO_NULL,
                          0, &graph);
    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, &keyval, NULL);
    MPI_Comm_set_attr(graph, keyval, &size);
    MPI_Comm_dup(graph, &copy);
    MPI_Comm_get_attr(copy, keyval, &value, &found);
    expect(found && *value == size, 1);
}

static void session(void)
{
    MPI_Info info;
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Info_create(&info);
    MPI_Info_set(info, "thread_level", "MPI_THREAD_SINGLE");
    MPI_Session_init(info, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "tour", info, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Comm_size(comm, received);
    expect(received[0], size);
    MPI_Comm_free(&comm);
    MPI_Session_finalize(&session);
}

static void windows(MPI_Comm comm, MPI_Datatype evens)
{
    MPI_Win wins[2];
    int *bases[] = {received, NULL};
    MPI_Win_create(received, sizeof received, 1, MPI_INFO_NULL, comm, &wins[0]);
    MPI_Win_allocate(100 * sizeof received, 1, MPI_INFO_NULL, comm, &bases[1], &wins[1]);
    for (int i = 0; i < 2; i++) {
        MPI_Win_fence(0, wins[i]);
        MPI_Put(sent, COUNT, MPI_INT, (rank + 1) % size, 0, 1, evens, wins[i]);
        MPI_Win_fence(0, wins[i]);
        expect(bases[i][6], 3);
        MPI_Win_free(&wins[i]);
    }
}

static void files(MPI_Comm comm, MPI_Datatype evens)
{
    MPI_File file;
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    MPI_File_open(comm, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_write_ordered(file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_set_view(file, rank * (MPI_Offset)sizeof(int), MPI_INT, evens, "external32",
                      MPI_INFO_NULL);
    MPI_File_write_at_all(file, 0, sent, 100, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_read_at(file, 7, received, 1, MPI_INT, MPI_STATUS_IGNORE);
    expect(received[0], 7);
    MPI_Request request;
    MPI_File_iread_at(file, 9, received, 1, MPI_INT, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect(received[0], 9);
    MPI_File_close(&file);
}

int main(int argc, char **argv)
{
    MPI_Comm family;
    MPI_Init(&argc, &argv);
    MPI_Comm_get_parent(&family);
    if (family == MPI_COMM_NULL) {
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        MPI_Comm_size(MPI_COMM_WORLD, &size);
        for (int i = 0; i < 2 * COUNT; i++)
            sent[i] = i;
        MPI_Comm ring;
        MPI_Datatype evens;
        MPI_Cart_create(MPI_COMM_WORLD, 1, &size, (int[]){1}, 0, &ring);
        MPI_Type_create_darray(2, 0, 1, (int[]){2 * COUNT}, (int[]){MPI_DISTRIBUTE_CYCLIC},
                               (int[]){1}, (int[]){2}, MPI_ORDER_C, MPI_INT, &evens);
        MPI_Type_commit(&evens);
        messages(ring, evens);
        collectives(ring, evens);
        communicators(ring);
        session();
        windows(ring, evens);
        files(ring, evens);
        MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, ring, &family,
                       MPI_ERRCODES_IGNORE);
    }
    MPI_Barrier(family);
    MPI_Comm_disconnect(&family);
    return MPI_Finalize();
}
