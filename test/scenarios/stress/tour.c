/* Visits each subject of MPI once, and allocates nothing itself. Errors are fatal. */
#include <mpi.h>
#include <stdio.h>

enum { COUNT = 40000 };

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

    MPI_Allreduce(sent, received, 1, evens, MPI_SUM, comm);
    expect(received[2], 2 * size);
    MPI_Iscan(sent, received, COUNT, MPI_INT, MPI_SUM, comm, &requests[0]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    expect(received[1], rank + 1);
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
    MPI_File_set_view(file, rank * (MPI_Offset)sizeof(int), MPI_INT, evens, "external32",
                      MPI_INFO_NULL);
    MPI_File_write_at_all(file, 0, sent, 100, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_read_at(file, 7, received, 1, MPI_INT, MPI_STATUS_IGNORE);
    expect(received[0], 7);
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
        windows(ring, evens);
        files(ring, evens);
        MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, ring, &family,
                       MPI_ERRCODES_IGNORE);
    }
    MPI_Barrier(family);
    MPI_Comm_disconnect(&family);
    return MPI_Finalize();
}
