/* Linked to a program, prints each rank's time from MPI_Init to MPI_Finalize. */
#include <mpi.h>
#include <stdio.h>

static double start;

int MPI_Init(int *argc, char ***argv)
{
    int result = PMPI_Init(argc, argv);
    start = PMPI_Wtime();
    return result;
}

int MPI_Finalize(void)
{
    printf("elapsed %.3f us\n", (PMPI_Wtime() - start) * 1e6);
    return PMPI_Finalize();
}
