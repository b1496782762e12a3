/* Rank 0 fills a window of 256 MiB, and every rank reads its last byte. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

enum { BYTES = 256 << 20 };

int main(void)
{
    int rank;
    int error_class;
    char *memory;
    char last = 0;
    MPI_Win win;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Aint size = rank == 0 ? BYTES : 0;
    MPI_Error_class(MPI_Win_allocate(size, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &win),
                    &error_class);
    if (error_class == MPI_SUCCESS) {
        memset(memory, 'x', (size_t)size);
        MPI_Win_fence(0, win);
        MPI_Get(&last, 1, MPI_CHAR, 0, BYTES - 1, 1, MPI_CHAR, win);
        MPI_Win_fence(0, win);
        MPI_Win_free(&win);
    }
    puts(error_class == MPI_ERR_NO_MEM ? "no memory" : last == 'x' ? "works" : "fails");
    MPI_Finalize();
    return 0;
}
