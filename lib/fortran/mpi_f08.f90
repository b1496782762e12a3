! Typed handles, optional ierror, large counts and array sections.
module mpi_f08
  use, intrinsic :: iso_c_binding, only: c_ptr
  use mpi_constants
  implicit none
  private c_ptr

  include 'mpi_f08_parameters.inc'

  ! The same storage as in untyped.inc, so the library has one address to know for each.
  integer :: MPI_BOTTOM, MPI_IN_PLACE, MPI_BUFFER_AUTOMATIC(1)
  integer :: MPI_ERRCODES_IGNORE(1), MPI_UNWEIGHTED(1), MPI_WEIGHTS_EMPTY(1)
  type(MPI_Status) :: MPI_STATUS_IGNORE, MPI_STATUSES_IGNORE(1)
  character :: MPI_ARGVS_NULL(1, 1), MPI_ARGV_NULL(1)
  include 'commons.inc'

  include 'callbacks.inc'
  include 'mpi_f08_interfaces.inc'
end module
