! Integer handles, as in mpif.h, with interfaces that check the types of arguments.
module mpi
  use, intrinsic :: iso_c_binding, only: c_ptr
  use mpi_constants
  implicit none
  private c_ptr

  include 'mpi_parameters.inc'
  include 'untyped.inc'
  include 'commons.inc'
  include 'mpi_interfaces.inc'
end module
