! As portable.f90, for mpif.h and the mpi module. Needs two ranks.
subroutine with_include_file(rank)
  implicit none
  include 'mpif.h'
  integer :: rank, value, status(MPI_STATUS_SIZE), ierror

  value = rank + 1
  call MPI_Allreduce(MPI_IN_PLACE, value, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, ierror)
  call MPI_Sendrecv_replace(value, 1, MPI_INTEGER, 1 - rank, 4, MPI_ANY_SOURCE, 4, &
                            MPI_COMM_WORLD, status, ierror)
  call expect(value == 3 .and. status(MPI_SOURCE) == 1 - rank, 'mpif.h')
end subroutine

program portable_untyped
  use mpi
  implicit none
  integer :: rank, requests(2), size, ierror
  double precision, asynchronous :: sent(2), got(2)

  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  call with_include_file(rank)

  sent = rank
  call MPI_Irecv(got, 2, MPI_DOUBLE_PRECISION, 1 - rank, 0, MPI_COMM_WORLD, requests(1), ierror)
  call MPI_Isend(sent, 2, MPI_DOUBLE_PRECISION, 1 - rank, 0, MPI_COMM_WORLD, requests(2), ierror)
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, ierror)
  call expect(all(nint(got) == 1 - rank) .and. all(requests == MPI_REQUEST_NULL), 'the module')
  call MPI_Sizeof(got, size, ierror)
  call expect(size == 8, 'MPI_Sizeof')
  call MPI_Finalize(ierror)
  if (rank == 0) print '(a)', 'passed'
end program
