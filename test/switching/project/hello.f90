! As hello.c.
program hello
  use mpi_f08
  implicit none
  character(len=MPI_MAX_LIBRARY_VERSION_STRING) :: library
  integer :: length, rank, total

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Allreduce(rank, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
  call MPI_Get_library_version(library, length)
  if (rank == 0) print '(i0, 1x, a)', total, library(1:length)
  call MPI_Finalize()
end program
