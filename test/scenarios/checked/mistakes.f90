! As mistakes.c, for Fortran.
program mistakes
    use mpi_f08
    implicit none
    integer, asynchronous :: numbers(64)
    integer, allocatable, asynchronous :: block(:)
    integer, save :: few(4)
    integer, volatile :: sink
    character(len=400) :: text
    type(MPI_Request) :: request

    call MPI_Init()
    numbers = 0
    call MPI_Irecv(numbers(3:4), 2, MPI_INTEGER, 0, 0, MPI_COMM_SELF, request) ! RECEIVE
    sink = numbers(2)
    sink = numbers(3) ! buffer-in-use RECEIVE
    write (text, '(64i2)') numbers ! buffer-in-use RECEIVE
    numbers = 0 ! buffer-in-use RECEIVE
    call finish()

    allocate (block(8)) ! BLOCK
    call MPI_Bcast(block, 9, MPI_INTEGER, 0, MPI_COMM_SELF) ! buffer-size BLOCK
    call MPI_Bcast(few, 5, MPI_INTEGER, 0, MPI_COMM_SELF) ! buffer-size
    call MPI_Bcast(numbers(1:8:2), 4, MPI_INTEGER, 0, MPI_COMM_SELF)
    call MPI_Irecv(block, 8, MPI_INTEGER, 0, 0, MPI_COMM_SELF, request) ! SECOND
    deallocate (block) ! buffer-freed SECOND
    call finish()
    call on_the_stack()
    call MPI_Finalize()
contains
    subroutine on_the_stack()
        real :: grid(-1:1, 2)
        call MPI_Bcast(grid, 6, MPI_REAL, 0, MPI_COMM_SELF)
        call MPI_Bcast(grid(0, 2), 3, MPI_REAL, 0, MPI_COMM_SELF) ! buffer-size
    end subroutine

    subroutine finish()
        call MPI_Send(few, 0, MPI_INTEGER, 0, 0, MPI_COMM_SELF)
        call MPI_Wait(request, MPI_STATUS_IGNORE)
    end subroutine
end program
