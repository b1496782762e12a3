! What mpi_f08 of MPI 3.1 can do without array sections, so that any MPI builds and runs it.
! Needs two ranks.
module handlers
  use, intrinsic :: iso_c_binding, only: c_ptr, c_f_pointer
  use mpi_f08
  implicit none
  logical :: blamed_world = .false.
contains
  subroutine join_digits(invec, inoutvec, len, datatype)
    type(c_ptr), value :: invec, inoutvec
    integer :: len
    type(MPI_Datatype) :: datatype
    integer, pointer :: left(:), right(:)
    call c_f_pointer(invec, left, [len])
    call c_f_pointer(inoutvec, right, [len])
    if (datatype == MPI_INTEGER) right = 10 * left + right
  end subroutine

  subroutine note_error(comm, code)
    type(MPI_Comm) :: comm
    integer :: code
    blamed_world = comm == MPI_COMM_WORLD .and. code /= MPI_SUCCESS
  end subroutine
end module

program portable
  use handlers
  implicit none
  integer :: rank

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call messages()
  call sentinels()
  call attributes()
  call callbacks()
  call inquiries()
  call MPI_Finalize()
  if (rank == 0) print '(a)', 'passed'
contains
  subroutine messages()
    integer, asynchronous :: sent(3), got(4)
    type(MPI_Request) :: requests(3)
    type(MPI_Status) :: statuses(3)
    integer :: count

    sent = rank
    got = -1
    requests = MPI_REQUEST_NULL
    call MPI_Irecv(got, 4, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, requests(1))
    call MPI_Isend(sent, 3, MPI_INTEGER, 1 - rank, 7, MPI_COMM_WORLD, requests(3))
    call MPI_Waitall(3, requests, statuses)
    call MPI_F_sync_reg(got)
    call MPI_Get_count(statuses(1), MPI_INTEGER, count)
    call expect(all(got == [1 - rank, 1 - rank, 1 - rank, -1]) .and. count == 3, 'a message')
    call expect(statuses(1)%MPI_SOURCE == 1 - rank .and. statuses(1)%MPI_TAG == 7, 'its status')
    call expect(requests(1) == MPI_REQUEST_NULL .and. requests(3) == MPI_REQUEST_NULL, 'requests')
  end subroutine

  subroutine sentinels()
    integer, asynchronous :: value
    integer :: before, indegree, outdegree
    integer(MPI_ADDRESS_KIND) :: address(1)
    logical :: weighted
    type(MPI_Datatype) :: absolute
    type(MPI_Comm) :: graph

    value = rank + 1
    call MPI_Allreduce(MPI_IN_PLACE, value, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
    call expect(value == 3, 'MPI_IN_PLACE')

    call MPI_Get_address(value, address(1))
    call MPI_Type_create_struct(1, [1], address, [MPI_INTEGER], absolute)
    call MPI_Type_commit(absolute)
    before = MPI_STATUS_IGNORE%MPI_TAG
    call MPI_Sendrecv(9, 1, MPI_INTEGER, 0, 5, MPI_BOTTOM, 1, absolute, 0, 5, MPI_COMM_SELF, &
                      MPI_STATUS_IGNORE)
    call MPI_F_sync_reg(value)
    call expect(value == 9, 'MPI_BOTTOM')
    call expect(MPI_STATUS_IGNORE%MPI_TAG == before, 'MPI_STATUS_IGNORE')
    call MPI_Type_free(absolute)
    call expect(absolute == MPI_DATATYPE_NULL, 'a freed handle')

    call MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, [1 - rank], MPI_UNWEIGHTED, 1, &
                                        [1 - rank], MPI_UNWEIGHTED, MPI_INFO_NULL, .false., graph)
    call MPI_Dist_graph_neighbors_count(graph, indegree, outdegree, weighted)
    call expect(indegree == 1 .and. .not. weighted, 'MPI_UNWEIGHTED')
    call MPI_Comm_free(graph)
  end subroutine

  subroutine attributes()
    type(MPI_Comm) :: copy
    integer :: key
    integer(MPI_ADDRESS_KIND) :: value
    logical :: found

    call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, value, found)
    call expect(found .and. value >= 32767, 'MPI_TAG_UB')
    call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, key, 0_MPI_ADDRESS_KIND)
    call MPI_Comm_set_attr(MPI_COMM_WORLD, key, -4_MPI_ADDRESS_KIND)
    call MPI_Comm_dup(MPI_COMM_WORLD, copy)
    call MPI_Comm_get_attr(copy, key, value, found)
    call expect(found .and. value == -4 .and. copy /= MPI_COMM_WORLD, 'MPI_COMM_DUP_FN')
    call MPI_Comm_free(copy)
  end subroutine

  subroutine callbacks()
    type(MPI_Op) :: op
    type(MPI_Errhandler) :: errhandler
    integer :: digits

    call MPI_Op_create(join_digits, .false., op)
    call MPI_Allreduce(rank + 1, digits, 1, MPI_INTEGER, op, MPI_COMM_WORLD)
    call expect(digits == 12, 'a user operation')
    call MPI_Op_free(op)

    call MPI_Comm_create_errhandler(note_error, errhandler)
    call MPI_Comm_set_errhandler(MPI_COMM_WORLD, errhandler)
    call MPI_Comm_call_errhandler(MPI_COMM_WORLD, MPI_ERR_OTHER)
    call expect(blamed_world, 'an error handler')
  end subroutine

  subroutine inquiries()
    character(len=MPI_MAX_OBJECT_NAME) :: name
    type(MPI_File) :: file
    double precision :: matrix(2, 2)
    integer :: length, size, ierror

    call MPI_Comm_get_name(MPI_COMM_SELF, name, length)
    call expect(name == 'MPI_COMM_SELF' .and. length == 13, 'a string')
    call MPI_File_open(MPI_COMM_SELF, '/dev/null', MPI_MODE_RDONLY, MPI_INFO_NULL, file)
    call expect(file%MPI_VAL > 0, 'a file is a positive integer')
    call MPI_File_close(file)
    call MPI_Sizeof(matrix, size, ierror)
    call expect(size == 8, 'MPI_Sizeof')
    call expect(MPI_Wtick() > 0 .and. MPI_Wtick() < 1, 'MPI_Wtick')
    call expect(MPI_Wtime() >= 0, 'MPI_Wtime')
  end subroutine
end program
