! Makes the mistake that its argument names.
program wrong
    use mpi_f08
    implicit none
    character(len=16) :: mistake
    integer :: rank, number
    real :: fraction
    integer, pointer :: nowhere => null()

    call get_command_argument(1, mistake)
    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    select case (mistake)
    case ('deadlock')
        call MPI_Recv(number, 1, MPI_INTEGER, 1 - rank, 3, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
    case ('types')
        if (rank == 0) call MPI_Send(rank, 1, MPI_INTEGER, 1, 0, MPI_COMM_WORLD)
        if (rank == 1) call MPI_Recv(fraction, 1, MPI_REAL, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
    case ('root')
        call MPI_Bcast(number, 1, MPI_INTEGER, rank, MPI_COMM_WORLD)
    case ('crash')
        if (rank == 1) nowhere = 1
    end select
    call MPI_Finalize()
end program
