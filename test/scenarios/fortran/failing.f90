! Every rank prints, and then the last one fails in the way that the argument names.
program failing
  use mpi_f08
  implicit none
  character(len=16) :: way
  integer, pointer, volatile :: nowhere
  integer :: rank, ranks, log, row(4)

  call get_command_argument(1, way)
  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  print '(a, i0)', 'printed by ', rank
  call MPI_Barrier(MPI_COMM_WORLD)
  if (rank == ranks - 1) then
    open (newunit=log, file='log')
    write (log, '(a)') 'last words'
    nowhere => null()
    if (way == 'abort') call MPI_Abort(MPI_COMM_WORLD, 3)
    if (way == 'crash') nowhere = 1
    if (way == 'error') call MPI_Send(rank, 1, MPI_INTEGER, 99, 0, MPI_COMM_WORLD)
    if (way == 'section') call MPI_Send(row(::2), 3, MPI_INTEGER, 0, 0, MPI_COMM_WORLD)
    if (way == 'printing') print *, abort_now()
  end if
  call MPI_Barrier(MPI_COMM_WORLD)
  call MPI_Finalize()
contains
  integer function abort_now()
    call MPI_Abort(MPI_COMM_WORLD, 3)
    abort_now = 0
  end function
end program
