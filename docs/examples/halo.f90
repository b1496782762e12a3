! Each rank holds a band of rows of a grid, and swaps its edge rows with its neighbours in a ring.
! A row is strided in Fortran, and mpi_f08 takes it as it is, even in a nonblocking call.
program halo
  use mpi_f08
  implicit none
  integer, parameter :: rows = 3, columns = 4
  integer, parameter :: upward = 1, downward = 2
  double precision, asynchronous :: grid(0:rows + 1, columns)
  type(MPI_Comm) :: ring
  type(MPI_Request) :: requests(4)
  integer :: ranks, rank, above, below, row, column

  call MPI_Init()
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  call MPI_Cart_create(MPI_COMM_WORLD, 1, [ranks], [.true.], .false., ring)
  call MPI_Comm_rank(ring, rank)
  call MPI_Cart_shift(ring, 0, 1, above, below)

  do column = 1, columns
    do row = 1, rows
      grid(row, column) = 10 * (rank * rows + row) + column
    end do
  end do

  call MPI_Irecv(grid(0, :), columns, MPI_DOUBLE_PRECISION, above, downward, ring, requests(1))
  call MPI_Irecv(grid(rows + 1, :), columns, MPI_DOUBLE_PRECISION, below, upward, ring, requests(2))
  call MPI_Isend(grid(1, :), columns, MPI_DOUBLE_PRECISION, above, upward, ring, requests(3))
  call MPI_Isend(grid(rows, :), columns, MPI_DOUBLE_PRECISION, below, downward, ring, requests(4))
  call MPI_Waitall(size(requests), requests, MPI_STATUSES_IGNORE)

  if (rank == 0) then
    print '(a, *(f6.1))', 'Above rank 0:', grid(0, :)
    print '(a, *(f6.1))', 'Below rank 0:', grid(rows + 1, :)
  end if
  call MPI_Comm_free(ring)
  call MPI_Finalize()
end program
