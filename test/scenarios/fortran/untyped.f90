! The mpi module: what differs from C. Needs two ranks.
module callbacks
  use mpi
  implicit none
  integer(MPI_ADDRESS_KIND), parameter :: large = 2_MPI_ADDRESS_KIND**40
  integer(MPI_ADDRESS_KIND) :: deleted = 0, freed = 0
  logical :: cancelled = .false.
contains
  subroutine add_state(comm, key, state, value_in, value_out, flag, ierror)
    integer :: comm, key, ierror
    integer(MPI_ADDRESS_KIND) :: state, value_in, value_out
    logical :: flag
    value_out = value_in + state
    flag = comm == MPI_COMM_WORLD .and. key /= MPI_KEYVAL_INVALID
    ierror = MPI_SUCCESS
  end subroutine

  subroutine note_deletion(comm, key, value, state, ierror)
    integer :: comm, key, ierror
    integer(MPI_ADDRESS_KIND) :: value, state
    deleted = value
    ierror = MPI_SUCCESS
  end subroutine

  subroutine query(state, status, ierror)
    integer(MPI_ADDRESS_KIND) :: state
    integer :: status(MPI_STATUS_SIZE), ierror
    status(MPI_TAG) = int(state - large)
    call MPI_Status_set_cancelled(status, cancelled, ierror)
  end subroutine

  subroutine release(state, ierror)
    integer(MPI_ADDRESS_KIND) :: state
    integer :: ierror
    freed = state
    if (state < large) state = state - 1
    ierror = MPI_SUCCESS
  end subroutine

  subroutine cancel(state, complete, ierror)
    integer(MPI_ADDRESS_KIND) :: state
    logical :: complete
    integer :: ierror
    cancelled = .not. complete
    ierror = MPI_SUCCESS
  end subroutine

  subroutine write_negated(user, datatype, count, file, position, state, ierror)
    integer :: user(*), datatype, count, file(*), ierror
    integer(MPI_OFFSET_KIND) :: position
    integer(MPI_ADDRESS_KIND) :: state
    file(1:count) = int(state) * user(position + 1:position + count)
    ierror = merge(MPI_SUCCESS, MPI_ERR_TYPE, datatype == MPI_INTEGER)
  end subroutine

  subroutine file_extent(datatype, extent, state, ierror)
    integer :: datatype, ierror
    integer(MPI_ADDRESS_KIND) :: extent, state, lower
    call MPI_Type_get_extent(datatype, lower, extent, ierror)
  end subroutine
end module

program untyped
  use callbacks
  implicit none
  integer :: rank, ierror, parent

  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  call MPI_Comm_get_parent(parent, ierror)
  if (parent /= MPI_COMM_NULL) then
    call answer_parent()
  else
    call strings()
    call indexes()
    call reductions()
    call attributes()
    call generalized_request()
    call memory()
    call topologies()
    call data_representation()
    call spawning()
    if (rank == 0) print '(a)', 'passed'
  end if
  call MPI_Finalize(ierror)
contains
  subroutine strings()
    character(len=MPI_MAX_OBJECT_NAME) :: name
    character(len=8) :: value
    integer :: info, length
    logical :: found

    call MPI_Comm_set_name(MPI_COMM_SELF, ' my self   ', ierror)
    name = repeat('x', len(name))
    call MPI_Comm_get_name(MPI_COMM_SELF, name, length, ierror)
    call expect(name == ' my self' .and. length == 8, 'a name keeps only its leading blanks')

    call MPI_Info_create(info, ierror)
    call MPI_Info_set(info, ' key ', '  a value ', ierror)
    call MPI_Info_get_nthkey(info, 0, value, ierror)
    call expect(value == 'key', 'a key loses its blanks')
    call MPI_Info_get(info, 'key', 3, value, found, ierror)
    call expect(found .and. value == 'a v', 'a cut value')
    length = 0
    call MPI_Info_get_string(info, 'key', length, value, found, ierror)
    call expect(length == 7 .and. value == 'a v', 'asking for the length alone')
    call MPI_Info_get_string(info, 'key', length, value, found, ierror)
    call expect(length == 7 .and. value == 'a value', 'a value that just fits')
    call MPI_Info_get_string(info, 'other', length, value, found, ierror)
    call expect(.not. found .and. length == 7 .and. value == 'a value', 'a missing key')
    call MPI_Info_free(info, ierror)
  end subroutine

  subroutine indexes()
    integer, parameter :: many = 100
    integer :: requests(many), found(many), statuses(MPI_STATUS_SIZE, many), index, count, i
    integer :: nothing
    logical :: flag

    do i = 1, many
      call MPI_Irecv(nothing, 0, MPI_INTEGER, 0, i, MPI_COMM_SELF, requests(i), ierror)
    end do
    call MPI_Testany(many, requests, index, flag, MPI_STATUS_IGNORE, ierror)
    call expect(.not. flag .and. index == MPI_UNDEFINED, 'no index')
    call MPI_Ssend(nothing, 0, MPI_INTEGER, 0, 1, MPI_COMM_SELF, ierror)
    call MPI_Waitany(many, requests, index, MPI_STATUS_IGNORE, ierror)
    call expect(index == 1 .and. requests(1) == MPI_REQUEST_NULL, 'MPI_Waitany counts from 1')
    call MPI_Ssend(nothing, 0, MPI_INTEGER, 0, 3, MPI_COMM_SELF, ierror)
    call MPI_Ssend(nothing, 0, MPI_INTEGER, 0, many, MPI_COMM_SELF, ierror)
    call MPI_Waitsome(many, requests, count, found, statuses, ierror)
    call expect(count == 2 .and. all(found(1:2) == [3, many]), 'MPI_Waitsome counts from 1')
    call expect(statuses(MPI_TAG, 2) == many, 'the second status')
    do i = 1, many
      if (requests(i) /= MPI_REQUEST_NULL) call MPI_Cancel(requests(i), ierror)
    end do
    call MPI_Waitall(many, requests, MPI_STATUSES_IGNORE, ierror)
    call MPI_Testsome(many, requests, count, found, MPI_STATUSES_IGNORE, ierror)
    call expect(count == MPI_UNDEFINED, 'no active request')
  end subroutine

  subroutine reductions()
    logical :: flags(2)
    complex(kind(1d0)) :: z
    double precision :: pair(2)
    integer(2) :: short
    real(selected_real_kind(33)) :: quad
    integer :: bytes

    flags = [.true., rank == 0]
    call MPI_Allreduce(MPI_IN_PLACE, flags, 2, MPI_LOGICAL, MPI_LXOR, MPI_COMM_WORLD, ierror)
    call expect(all(flags .eqv. [.false., .true.]), 'logicals')
    z = (0, 2)
    call MPI_Allreduce(MPI_IN_PLACE, z, 1, MPI_DOUBLE_COMPLEX, MPI_PROD, MPI_COMM_WORLD, ierror)
    call expect(nint(real(z)) == -4, 'complex numbers')
    pair = [10 + rank, rank]
    call MPI_Allreduce(MPI_IN_PLACE, pair, 1, MPI_2DOUBLE_PRECISION, MPI_MAXLOC, MPI_COMM_WORLD, &
                       ierror)
    call expect(all(nint(pair) == [11, 1]), 'pairs')
    short = int(-rank, 2)
    call MPI_Allreduce(MPI_IN_PLACE, short, 1, MPI_INTEGER2, MPI_MIN, MPI_COMM_WORLD, ierror)
    call expect(short == -1, 'INTEGER*2')
    quad = merge(1d0, 1d-30, rank == 0)
    call MPI_Allreduce(MPI_IN_PLACE, quad, 1, MPI_REAL16, MPI_SUM, MPI_COMM_WORLD, ierror)
    call expect(quad > 1 .and. quad - 1 < 2d-30, 'REAL*16')
    call MPI_Sizeof(quad, bytes, ierror)
    call expect(bytes == 16, 'MPI_Sizeof')
  end subroutine

  subroutine attributes()
    integer(MPI_ADDRESS_KIND) :: value
    integer :: key, copy
    logical :: found

    call MPI_Comm_create_keyval(add_state, note_deletion, key, 2_MPI_ADDRESS_KIND, ierror)
    call MPI_Comm_set_attr(MPI_COMM_WORLD, key, large, ierror)
    call MPI_Comm_dup(MPI_COMM_WORLD, copy, ierror)
    call MPI_Comm_get_attr(copy, key, value, found, ierror)
    call expect(found .and. value == large + 2, 'the copy callback')
    call MPI_Comm_free(copy, ierror)
    call expect(deleted == large + 2, 'the delete callback')
    call MPI_Comm_delete_attr(MPI_COMM_WORLD, key, ierror)
    call MPI_Comm_free_keyval(key, ierror)
  end subroutine

  subroutine generalized_request()
    integer :: request, status(MPI_STATUS_SIZE)
    integer(MPI_ADDRESS_KIND), volatile :: pending
    logical :: flag

    call MPI_Grequest_start(query, release, cancel, large + 5, request, ierror)
    call MPI_Cancel(request, ierror)
    call MPI_Grequest_complete(request, ierror)
    call MPI_Wait(request, status, ierror)
    call MPI_Test_cancelled(status, flag, ierror)
    call expect(flag .and. status(MPI_TAG) == 5 .and. freed == large + 5, 'a generalized request')

    pending = 1
    call MPI_Grequest_start(query, release, cancel, pending, request, ierror)
    call MPI_Grequest_complete(request, ierror)
    call MPI_Wait(request, MPI_STATUS_IGNORE, ierror)
    call expect(pending == 0, 'a callback changes its state')
  end subroutine

  subroutine memory()
    use, intrinsic :: iso_c_binding, only: c_ptr, c_f_pointer
    type(c_ptr) :: pointer
    integer(MPI_ADDRESS_KIND) :: address, value
    integer, pointer :: array(:)
    integer :: window, bytes, guard(2)
    logical :: found

    call MPI_Alloc_mem(8_MPI_ADDRESS_KIND, MPI_INFO_NULL, pointer, ierror)
    call c_f_pointer(pointer, array, [2])
    array = 1
    call MPI_Free_mem(array, ierror)

    call MPI_Win_allocate(8_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, MPI_COMM_WORLD, address, window, &
                          ierror)
    call MPI_Win_get_attr(window, MPI_WIN_BASE, value, found, ierror)
    call expect(found .and. value == address, 'MPI_WIN_BASE')
    call MPI_Win_get_attr(window, MPI_WIN_DISP_UNIT, value, found, ierror)
    call expect(found .and. value == 4, 'MPI_WIN_DISP_UNIT')
    call MPI_Win_free(window, ierror)
    call expect(MPI_Aint_diff(MPI_Aint_add(address, large), address) == large, 'address sums')

    guard = 7
    call MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0, ierror)
    call MPI_Bsend(rank, 1, MPI_INTEGER, 0, 0, MPI_COMM_SELF, ierror)
    call MPI_Recv(bytes, 1, MPI_INTEGER, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE, ierror)
    call MPI_Buffer_detach(guard, bytes, ierror)
    call expect(all(guard == 7), 'MPI_Buffer_detach leaves its argument alone')
  end subroutine

  subroutine topologies()
    integer :: graph, grid, sources, destinations, got(2), dims(2), coords(2)
    integer(MPI_ADDRESS_KIND), parameter :: start(1) = 0
    logical :: weighted, periods(2)

    call MPI_Cart_create(MPI_COMM_WORLD, 2, [2, 1], [.false., .true.], .false., grid, ierror)
    call MPI_Cart_get(grid, 2, dims, periods, coords, ierror)
    call expect(all(periods .eqv. [.false., .true.]) .and. coords(1) == rank, 'periods')
    call MPI_Comm_free(grid, ierror)

    call MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, rank, [0], MPI_UNWEIGHTED, 1 - rank, [1], &
                                        MPI_UNWEIGHTED, MPI_INFO_NULL, .false., graph, ierror)
    call MPI_Dist_graph_neighbors_count(graph, sources, destinations, weighted, ierror)
    call expect(.not. weighted, 'MPI_UNWEIGHTED')
    got = 0
    call MPI_Neighbor_alltoallw([8], [1], start, [MPI_INTEGER], got, [1], start, [MPI_INTEGER], &
                                graph, ierror)
    call expect(got(1) == 8 * rank, 'a datatype for each neighbour')
    call MPI_Comm_free(graph, ierror)

    got = [1, 2] + 10 * rank
    call MPI_Alltoallw(MPI_IN_PLACE, [0], [0], [MPI_DATATYPE_NULL], got, [1, 1], [0, 4], &
                       [MPI_INTEGER, MPI_INTEGER], MPI_COMM_WORLD, ierror)
    call expect(all(got == [1, 11] + rank), 'a datatype for each rank')
  end subroutine

  subroutine data_representation()
    integer(MPI_OFFSET_KIND), parameter :: start = 0
    character(len=MPI_MAX_DATAREP_STRING) :: name
    integer(MPI_OFFSET_KIND) :: displacement
    integer :: file, got(2), etype, filetype

    if (rank /= 0) return
    call MPI_Register_datarep('negated', MPI_CONVERSION_FN_NULL, write_negated, file_extent, &
                              -1_MPI_ADDRESS_KIND, ierror)
    call MPI_File_open(MPI_COMM_SELF, 'data   ', MPI_MODE_CREATE + MPI_MODE_RDWR + &
                       MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, file, ierror)
    call MPI_File_set_view(file, start, MPI_INTEGER, MPI_INTEGER, 'negated', MPI_INFO_NULL, ierror)
    call MPI_File_get_view(file, displacement, etype, filetype, name, ierror)
    call expect(name == 'negated' .and. etype == MPI_INTEGER, 'the view')
    call MPI_File_write_at(file, start, [1, 2], 2, MPI_INTEGER, MPI_STATUS_IGNORE, ierror)
    call MPI_File_read_at(file, start, got, 2, MPI_INTEGER, MPI_STATUS_IGNORE, ierror)
    call expect(all(got == [-1, -2]), 'the conversion callback')
    call MPI_File_close(file, ierror)
  end subroutine

  ! Each child sends back its last argument.
  subroutine answer_parent()
    character(len=8) :: argument
    argument = 'none'
    if (command_argument_count() > 0) call get_command_argument(command_argument_count(), argument)
    call MPI_Gather(argument, 8, MPI_CHARACTER, argument, 0, MPI_CHARACTER, 0, parent, ierror)
    call MPI_Comm_disconnect(parent, ierror)
  end subroutine

  subroutine collect(children, answers)
    integer, intent(inout) :: children
    character(len=8), intent(out) :: answers(2)
    call MPI_Gather(rank, 0, MPI_CHARACTER, answers, 8, MPI_CHARACTER, &
                    merge(MPI_ROOT, MPI_PROC_NULL, rank == 0), children, ierror)
    call MPI_Comm_disconnect(children, ierror)
  end subroutine

  subroutine spawning()
    character(len=4096) :: self
    character(len=8) :: answers(2), lists(2, 3)
    integer :: children

    call get_command_argument(0, self)
    call MPI_Comm_spawn(self, MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, children, &
                        MPI_ERRCODES_IGNORE, ierror)
    call collect(children, answers)
    call expect(rank /= 0 .or. answers(1) == 'none', 'MPI_ARGV_NULL')

    lists(1, :) = [character(len=8) :: 'first', ' a b', '']
    lists(2, :) = [character(len=8) :: 'c', '', 'unused']
    call MPI_Comm_spawn_multiple(merge(2, huge(0), rank == 0), [self, self], lists, [1, 1], &
                                 [MPI_INFO_NULL, MPI_INFO_NULL], 0, MPI_COMM_WORLD, children, &
                                 MPI_ERRCODES_IGNORE, ierror)
    call collect(children, answers)
    call expect(rank /= 0 .or. all(answers == ['a b', 'c  ']), 'lists of arguments')
  end subroutine
end program
