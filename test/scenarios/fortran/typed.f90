! The mpi_f08 module, and its array sections above all. Needs two ranks.
module counters
  integer :: receives = 0
end module

! A profiler's wrapper, written as the standard says.
subroutine MPI_Recv_f08ts(buf, count, datatype, source, tag, comm, status, ierror)
  use mpi_f08, unused => MPI_Recv_f08ts
  use counters
  type(*) :: buf(..)
  integer, intent(in) :: count, source, tag
  type(MPI_Datatype), intent(in) :: datatype
  type(MPI_Comm), intent(in) :: comm
  type(MPI_Status) :: status
  integer, optional, intent(out) :: ierror
  receives = receives + 1
  call PMPI_Recv(buf, count, datatype, source, tag, comm, status, ierror)
end subroutine

program typed
  use, intrinsic :: iso_c_binding, only: c_ptr, c_f_pointer, c_associated, c_loc
  use mpi_f08
  use counters
  implicit none
  integer, parameter :: ten(10) = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
  integer :: rank, other

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  other = 1 - rank
  call expect(MPI_SUBARRAYS_SUPPORTED .and. MPI_ASYNC_PROTECTS_NONBLOCKING, 'the constants')
  call handles()
  call large_counts()
  call strided_messages()
  call components()
  call shared_section()
  call persistent_section()
  call collective_sections()
  call window_sections()
  call file_sections()
  call refusals()
  call expect(receives > 0, 'the program wraps MPI_Recv')
  call MPI_Finalize()
  if (rank == 0) print '(a)', 'passed'
contains
  subroutine handles()
    type(MPI_Comm) :: copy
    type(MPI_Status) :: status
    integer :: array(MPI_STATUS_SIZE), key
    integer(MPI_ADDRESS_KIND) :: value
    logical :: found

    call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, key, 0_MPI_ADDRESS_KIND)
    call MPI_Comm_set_attr(MPI_COMM_WORLD, key, -4_MPI_ADDRESS_KIND)
    call MPI_Comm_dup(comm=MPI_COMM_WORLD, newcomm=copy)
    call MPI_Comm_get_attr(copy, key, value, found)
    call expect(found .and. value == -4, 'MPI_COMM_DUP_FN')
    call expect(copy /= MPI_COMM_WORLD .and. .not. copy == MPI_COMM_NULL, 'a new handle')
    call MPI_Comm_free(copy)
    call expect(all([copy] == MPI_COMM_NULL), 'a freed handle')

    array = 0
    array(MPI_TAG) = 6
    call MPI_Status_f2f08(array, status)
    call expect(status%MPI_TAG == 6, 'MPI_Status_f2f08')
    status%MPI_SOURCE = 2
    call MPI_Status_f082f(status, array)
    call expect(array(MPI_SOURCE) == 2, 'MPI_Status_f082f')
  end subroutine

  subroutine join_digits(invec, inoutvec, len, datatype)
    type(c_ptr), value :: invec, inoutvec
    integer(MPI_COUNT_KIND) :: len
    type(MPI_Datatype) :: datatype
    integer, pointer :: left(:), right(:)
    call c_f_pointer(invec, left, [len])
    call c_f_pointer(inoutvec, right, [len])
    if (datatype == MPI_INTEGER) right = 10 * left + right
  end subroutine

  subroutine large_counts()
    integer(MPI_COUNT_KIND), parameter :: many = 2_MPI_COUNT_KIND**33
    integer(MPI_COUNT_KIND) :: bytes, counts(4), large(1)
    integer(MPI_ADDRESS_KIND) :: addresses(1)
    type(MPI_Datatype) :: huge_type, parts(1)
    type(MPI_Op) :: op
    integer :: combiner, integers(1), digits

    call MPI_Type_contiguous(many, MPI_REAL, huge_type)
    call MPI_Type_size(huge_type, bytes)
    call expect(bytes == 4 * many, 'a large type')
    call MPI_Type_get_envelope(huge_type, counts(1), counts(2), counts(3), counts(4), combiner)
    call MPI_Type_get_contents(huge_type, counts(1), counts(2), counts(3), counts(4), integers, &
                               addresses, large, parts)
    call expect(large(1) == many .and. parts(1) == MPI_REAL, 'the contents of a large type')
    call MPI_Type_free(huge_type)

    call MPI_Op_create_c(join_digits, .false., op)
    call MPI_Allreduce(rank + 1, digits, 1_MPI_COUNT_KIND, MPI_INTEGER, op, MPI_COMM_WORLD)
    call expect(digits == 12, 'a user operation')
    call MPI_Op_free(op)
  end subroutine

  subroutine strided_messages()
    integer, asynchronous :: cube(4, 5, 6), got(20), row(10)
    integer :: i, count
    type(MPI_Request) :: requests(2)
    type(MPI_Status) :: statuses(2)

    cube = reshape([(i, i = 1, size(cube))], shape(cube))
    got = 0
    call MPI_Irecv(got(20:1:-2), 10, MPI_INTEGER, other, 0, MPI_COMM_WORLD, requests(1))
    call MPI_Isend(cube(1:4:3, 5:4:-1, 2::4), 7, MPI_INTEGER, other, 0, MPI_COMM_WORLD, requests(2))
    got(1) = -1
    call MPI_Waitall(2, requests, statuses)
    call MPI_Get_count(statuses(1), MPI_INTEGER, count)
    call expect(all(got(20:8:-2) == [37, 40, 33, 36, 117, 120, 113]), 'a three-dimensional section')
    call expect(count == 7 .and. got(1) == -1 .and. all(got(2:7) == 0), 'the rest is untouched')

    row = 0
    call MPI_Send(ten(::3), 4, MPI_INTEGER, other, 0, MPI_COMM_WORLD)
    call MPI_Recv(row(2::2), 4, MPI_INTEGER, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
    call expect(all(row == [0, 1, 0, 4, 0, 7, 0, 10, 0, 0]), 'sections in blocking calls')

    call MPI_Irecv(row(::2), 1, MPI_INTEGER, 0, 1, MPI_COMM_SELF, requests(1))
    call MPI_Request_free(requests(1))
    call MPI_Ssend(9, 1, MPI_INTEGER, 0, 1, MPI_COMM_SELF)
    call expect(row(1) == 9, 'a freed request still delivers')
  end subroutine

  subroutine components()
    type particle
      integer :: id
      double precision :: mass
    end type
    type(particle), asynchronous, target :: particles(3)
    double precision, pointer :: masses(:)
    type(MPI_Request) :: request
    integer(MPI_ADDRESS_KIND) :: first, second

    particles = particle(5, 0)
    call MPI_Irecv(particles%mass, 3, MPI_DOUBLE_PRECISION, other, 0, MPI_COMM_WORLD, request)
    call MPI_Send([1d0, 2d0, 3d0], 3, MPI_DOUBLE_PRECISION, other, 0, MPI_COMM_WORLD)
    call MPI_Wait(request, MPI_STATUS_IGNORE)
    call expect(all(nint(particles%mass) == [1, 2, 3] .and. particles%id == 5), 'a component')

    masses => particles%mass
    call MPI_Allreduce(MPI_IN_PLACE, masses, 3, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD)
    call expect(all(nint(masses) == [2, 4, 6] .and. particles%id == 5), 'a pointer to a component')

    call MPI_Get_address(particles, first)
    call MPI_Get_address(particles(2:)%mass, second)
    call expect(second - first == 24, 'the address of a section')
  end subroutine

  ! Two receives with interleaved datatypes, and the program itself, write to one section.
  subroutine shared_section()
    integer, asynchronous :: row(12)
    type(MPI_Datatype) :: odd, even
    type(MPI_Request) :: requests(2)

    call MPI_Type_indexed(2, [1, 1], [0, 3], MPI_INTEGER, odd)
    call MPI_Type_indexed(2, [1, 1], [1, 4], MPI_INTEGER, even)
    call MPI_Type_commit(odd)
    call MPI_Type_commit(even)
    row = 0
    call MPI_Irecv(row(::2), 1, odd, 0, 1, MPI_COMM_SELF, requests(1))
    call MPI_Irecv(row(::2), 1, even, 0, 2, MPI_COMM_SELF, requests(2))
    call MPI_Type_free(odd)
    call MPI_Type_free(even)
    row(5) = 3
    call MPI_Send([1, 4], 2, MPI_INTEGER, 0, 1, MPI_COMM_SELF)
    call MPI_Send([2, 5], 2, MPI_INTEGER, 0, 2, MPI_COMM_SELF)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
    call expect(all(row(::2) == [1, 2, 3, 4, 5, 0]), 'datatypes within a section')
  end subroutine

  subroutine persistent_section()
    integer, asynchronous :: both(2, 3)
    type(MPI_Request) :: requests(2)
    integer :: round

    call MPI_Recv_init(both(1, :), 3, MPI_INTEGER, other, 0, MPI_COMM_WORLD, requests(1))
    call MPI_Send_init(both(2, :), 3, MPI_INTEGER, other, 0, MPI_COMM_WORLD, requests(2))
    do round = 1, 2
      both(2, :) = round * ten(:3) + rank
      call MPI_Startall(2, requests)
      call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
      call expect(all(both(1, :) == round * ten(:3) + other), 'each start sends new values')
    end do
    both = -1
    call MPI_Wait(requests(1), MPI_STATUS_IGNORE)
    call MPI_Request_free(requests(1))
    call MPI_Request_free(requests(2))
    call expect(all(both == -1), 'an inactive request writes nothing')
  end subroutine

  subroutine collective_sections()
    integer, asynchronous :: both(2, 4), row(4)
    integer, save :: sevens(2) = 7, counts(2) = 1, starts(2) = [0, 1], places(2) = [0, 3]
    integer, allocatable :: only_at_root(:)
    type(MPI_Request) :: request

    both(1, :) = ten(:4) * (rank + 1)
    call MPI_Iallreduce(both(1, :), row, 4, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, request)
    call MPI_Wait(request, MPI_STATUS_IGNORE)
    call expect(all(row == 3 * ten(:4)), 'a nonblocking reduction')
    call MPI_Iallgather(both(1, :), 2, MPI_INTEGER, both(2, :), 2, MPI_INTEGER, MPI_COMM_WORLD, &
                        request)
    call MPI_Wait(request, MPI_STATUS_IGNORE)
    call expect(all(both(2, :) == [1, 2, 2, 4]), 'a block from each rank')

    both = 0
    call MPI_Ialltoallv(sevens, counts, starts, MPI_INTEGER, both(2, :), counts, places, &
                        MPI_INTEGER, MPI_COMM_WORLD, request)
    both(2, 2) = 8
    call MPI_Wait(request, MPI_STATUS_IGNORE)
    call expect(all(both(2, :) == [7, 8, 0, 7]), 'the program writes between the blocks')

    both(1, :) = ten(:4) * (rank + 1)
    if (rank == 0) allocate (only_at_root(4))
    call MPI_Reduce(both(1, :), only_at_root, 4, MPI_INTEGER, MPI_MAX, 0, MPI_COMM_WORLD)
    if (rank == 0) call expect(all(only_at_root == 2 * ten(:4)), 'an unallocated buffer')
  end subroutine

  subroutine exchange_through(window, memory)
    type(MPI_Win), intent(inout) :: window
    integer, asynchronous :: memory(3)
    integer, asynchronous :: row(6)
    integer(MPI_ADDRESS_KIND), parameter :: start = 0

    row = ten(:6) * (rank + 1)
    call MPI_Win_fence(0, window)
    call MPI_Put(row(::2), 3, MPI_INTEGER, other, start, 3, MPI_INTEGER, window)
    call MPI_Win_fence(0, window)
    call MPI_Get(row(6:1:-2), 3, MPI_INTEGER, other, start, 3, MPI_INTEGER, window)
    call MPI_Win_fence(0, window)
    call MPI_F_sync_reg(memory)
    call expect(all(memory == [1, 3, 5] * (other + 1)), 'a put from a section')
    call expect(all(row == [1, 5, 3, 3, 5, 1] * (rank + 1)), 'a get into a section')
    call MPI_Win_free(window)
  end subroutine

  subroutine window_sections()
    integer(MPI_ADDRESS_KIND), parameter :: bytes = 12
    integer, pointer, contiguous :: shared(:)
    integer, target, asynchronous :: private(3)
    type(c_ptr) :: pointer
    type(MPI_Win) :: window
    integer :: size

    call MPI_Win_allocate(bytes, 4, MPI_INFO_NULL, MPI_COMM_WORLD, pointer, window)
    call c_f_pointer(pointer, shared, [3])
    call exchange_through(window, shared)
    call MPI_Win_create(private, bytes, 4, MPI_INFO_NULL, MPI_COMM_WORLD, window)
    call exchange_through(window, private)

    call MPI_Buffer_attach(private, int(bytes))
    call MPI_Buffer_detach(pointer, size)
    call expect(c_associated(pointer, c_loc(private)) .and. size == bytes, 'a detached buffer')
  end subroutine

  subroutine file_sections()
    integer, asynchronous :: row(6)
    type(MPI_File) :: file
    integer(MPI_OFFSET_KIND) :: offset

    row = ten(:6)
    offset = 12 * rank
    call MPI_File_open(MPI_COMM_WORLD, 'sections', MPI_MODE_CREATE + MPI_MODE_RDWR + &
                       MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, file)
    call MPI_File_write_at_all_begin(file, offset, row(::2), 3, MPI_INTEGER)
    call MPI_File_write_at_all_end(file, row(::2), MPI_STATUS_IGNORE)
    call MPI_File_read_at_all_begin(file, offset, row(2::2), 3, MPI_INTEGER)
    call MPI_File_read_at_all_end(file, row(2::2), MPI_STATUS_IGNORE)
    call expect(all(row == [1, 1, 3, 3, 5, 5]), 'sections in split collectives')
    call MPI_File_close(file)
  end subroutine

  subroutine refusals()
    integer, asynchronous :: row(10)
    type(MPI_Win) :: window
    integer :: ierror

    call MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN)
    call MPI_Recv(row(::2), 6, MPI_INTEGER, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, ierror)
    call expect(ierror == MPI_ERR_BUFFER, 'a count beyond the section')
    call MPI_Win_create(row(::2), 20_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, MPI_COMM_WORLD, window, &
                        ierror)
    call expect(ierror == MPI_ERR_BUFFER, 'a window with gaps')
  end subroutine
end program
