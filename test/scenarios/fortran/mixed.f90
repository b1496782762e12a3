! Handles, statuses and attributes pass between C and all three Fortran interfaces.
subroutine finish_with_include_file(request, status)
  implicit none
  include 'mpif.h'
  integer :: request, status(MPI_STATUS_SIZE), ierror
  interface
    logical(1) function is_ignored(status) bind(c)
      integer :: status(*)
    end function
  end interface
  call MPI_Wait(request, status, ierror)
  call expect(logical(is_ignored(MPI_STATUS_IGNORE)), 'C knows MPI_STATUS_IGNORE')
  call expect(logical(.not. is_ignored(status)), 'C knows a real status')
end subroutine

subroutine swap_attributes(comm, key)
  use mpi
  implicit none
  integer :: comm, key, ierror
  integer(MPI_ADDRESS_KIND) :: value
  logical :: found
  call MPI_Comm_get_attr(comm, key, value, found, ierror)
  call expect(found .and. value == 16, 'Fortran sees the address that C set')
  call MPI_Comm_set_attr(comm, key, 42_MPI_ADDRESS_KIND, ierror)
end subroutine

subroutine start_strided_receive(comm, row, request)
  use mpi_f08
  implicit none
  type(MPI_Comm) :: comm
  integer, asynchronous :: row(4)
  type(MPI_Request) :: request
#ifdef WITHOUT_SECTIONS
  type(MPI_Datatype) :: every_other
  call MPI_Type_vector(2, 1, 2, MPI_INTEGER, every_other)
  call MPI_Type_commit(every_other)
  call MPI_Irecv(row, 1, every_other, 0, 1, comm, request)
  call MPI_Type_free(every_other)
#else
  call MPI_Irecv(row(::2), 2, MPI_INTEGER, 0, 1, comm, request)
#endif
end subroutine

subroutine count_integers(status, count)
  use mpi_f08
  implicit none
  type(MPI_Status) :: status
  integer :: count
  call MPI_Get_count(status, MPI_INTEGER, count)
end subroutine
