"""Every form of array that gfortran can pass to mpi_f08 acts as a contiguous copy of it would."""

import re
from dataclasses import dataclass

from .support import BIN
from .test_fortran import FortranScenario


@dataclass
class Form:
    buffer: str
    declarations: str = ""
    setup: str = ""
    actual: str = ""  # passed to the dummy argument `a`, which the declarations then describe
    type: str = "real(8)"
    is_miscompiled_for_bind_c: bool = False


# A long message cannot leave its buffer before it is received, and freed memory is overwritten.
SETTINGS = {"RINGMPI_EAGER_LIMIT": "0", "RINGMPI_POOL_BYTES": "64K", "MALLOC_PERTURB_": "165"}
SHARED = """
module shared
  use mpi_f08
  implicit none
  integer, parameter :: n = {length}
  type point
    real(8) :: x, y
  end type
  type particle
    real(8) :: id, mass, speed(2)
    type(point) :: place
    complex(8) :: phase
    character(len=8) :: name
  end type
  type, extends(point) :: voxel
    real(8) :: z
  end type
  type cloud
    type(particle), allocatable :: members(:)
    real(8), allocatable :: values(:, :)
  end type
  real(8), target, asynchronous :: line(n), from_zero(0:n - 1), grid(0:3, n)
  type(particle), target, asynchronous :: fixed(n), sheet(2, n)
  type(particle), allocatable, target, asynchronous :: heap(:)
  type(particle), pointer, asynchronous :: aimed(:)
  type(cloud), target, asynchronous :: box
  class(point), allocatable, target, asynchronous :: any_points(:)
  character(len=8), target, asynchronous :: words(n)
  integer(1), allocatable, target, asynchronous :: new(:), got(:)
  integer(1), allocatable :: wanted(:)
  integer(MPI_ADDRESS_KIND), parameter :: start = 0
  integer :: bytes
  type(MPI_Request) :: request
  type(MPI_Win) :: window
contains
  subroutine create()
    allocate (heap(n), box%members(n), box%values(0:3, n))
    allocate (voxel :: any_points(n))
    aimed => heap
  end subroutine

  subroutine reset()
    type(particle), parameter :: sample = particle(1, 2, [3, 4], point(5, 6), (7, 8), 'abcdefgh')
    line = -1; from_zero = -1; grid = -1; box%values(:, :) = -1; words = 'abcdefgh'
    fixed = sample; sheet = sample; heap(:) = sample; box%members(:) = sample
    select type (any_points)
    type is (voxel)
      any_points = voxel(1, 2, 3)
    end select
  end subroutine

  function storage()
    integer(1), allocatable :: storage(:)
    select type (any_points)
    type is (voxel)
      storage = [transfer([line, from_zero, grid, box%values], new), transfer(words, new), &
                 transfer([fixed, sheet, heap, box%members], new), transfer(any_points, new)]
    end select
  end function

  subroutine prepare(size)
    integer :: size, i
    bytes = size
    new = [(int(32 + mod(i, 31), 1), i = 1, bytes)]
    got = 0_1 * new
    call MPI_Win_create(got, start + bytes, 1, MPI_INFO_NULL, MPI_COMM_SELF, window)
    call reset()
  end subroutine

  subroutine check_read(label)
    character(*) :: label
    if (any(got /= new) .or. any(storage() /= wanted)) print *, label
    got(:) = 0
  end subroutine

  subroutine check_written(label)
    character(*) :: label
    if (any(storage() /= wanted)) print *, label
    call reset()
  end subroutine
end module
"""
POINTER = "real(8), pointer, asynchronous :: a(:)"
FORMS = [
    Form("line"),
    Form("from_zero"),
    Form("line(n:1:-1)"),
    Form("line(2:1)"),
    Form("grid(2, :)"),
    Form("grid(1:2, ::2)"),
    Form("box%values(1, :)"),
    Form("fixed%mass"),
    Form("fixed(n:2:-2)%speed(2)"),
    Form("fixed%place%y"),
    Form("fixed%place", type="type(point)"),
    Form("fixed%phase", type="complex(8)"),
    Form("sheet%mass"),
    Form("heap(::2)", type="type(particle)"),
    Form("heap%id"),
    Form("heap(:)%mass"),
    Form("aimed(:)%mass"),
    Form("box%members(:)%mass"),
    Form("heap%mass", is_miscompiled_for_bind_c=True),
    Form("aimed%place%y", is_miscompiled_for_bind_c=True),
    Form("box%members%mass", is_miscompiled_for_bind_c=True),
    Form("words(::2)", type="character(len=8)"),
    Form("words(:)(3:4)", type="character(len=2)"),
    Form("fixed%name", type="character(len=8)"),
    Form("heap(:)%name", type="character(len=8)"),
    Form("any_points(:)%y"),
    Form("any_points%y", is_miscompiled_for_bind_c=True),
    Form("a", POINTER, "a => fixed%mass"),
    Form("a", POINTER, "a => heap(:)%place%y"),
    Form("a(::2)", POINTER, "a(0:) => heap(:)%mass"),
    Form("a", "real(8), pointer, asynchronous :: a(:, :)", "a(0:1, 0:n / 2 - 1) => line"),
    Form("a", POINTER, "p => fixed%mass", actual="p"),
    Form("a(1:n:3)", POINTER, "p => fixed%mass", actual="p"),
    Form("a", "real(8), asynchronous :: a(:)", actual="grid(1, :)"),
    Form("a", "real(8), asynchronous :: a(0:, 0:)", actual="grid(1:2, :)"),
    Form("a", "real(8), asynchronous :: a(n)", actual="line"),
    Form("a(:n:2)", "real(8), asynchronous :: a(*)", actual="line"),
    Form("a%mass", "type(particle), asynchronous :: a(:)", actual="fixed(::2)"),
    Form("a(:)%mass", "type(particle), allocatable, asynchronous :: a(:)", actual="heap"),
    Form("a%mass", "type(particle), allocatable, asynchronous :: a(:)", actual="heap",
         is_miscompiled_for_bind_c=True),
]

SELF = "0, 0, MPI_COMM_SELF"
WAIT = "call MPI_Wait(request, MPI_STATUS_IGNORE)"
TAKE = f"call MPI_Recv(got, bytes, MPI_BYTE, {SELF}, MPI_STATUS_IGNORE)"
GIVE = f"call MPI_Send(new, bytes, MPI_BYTE, {SELF})"
FREE = "call MPI_Request_free(request)"
# Each leaves the buffer's bytes in `got`, or else fills the buffer from `new`.
READS = [
    "call MPI_Allgather({0}, bytes, MPI_BYTE, got, bytes, MPI_BYTE, MPI_COMM_SELF)",
    f"call MPI_Isend({{0}}, bytes, MPI_BYTE, {SELF}, request); {TAKE}; {WAIT}",
    "call MPI_Win_lock_all(0, window); "
    "call MPI_Put({0}, bytes, MPI_BYTE, 0, start, bytes, MPI_BYTE, window); "
    "call MPI_Win_unlock_all(window)",
]
WRITES = ["call MPI_Allgather(new, bytes, MPI_BYTE, {0}, bytes, MPI_BYTE, MPI_COMM_SELF)"]
BIND_C_READS = [f"call MPI_Send_init({{0}}, bytes, MPI_BYTE, {SELF}, request); "
                f"call MPI_Start(request); {TAKE}; {WAIT}; {FREE}"]
BIND_C_WRITES = [
    f"call MPI_Irecv({{0}}, bytes, MPI_BYTE, {SELF}, request); {GIVE}; {WAIT}",
    f"call MPI_Recv_init({{0}}, bytes, MPI_BYTE, {SELF}, request); "
    f"call MPI_Start(request); {GIVE}; {WAIT}; {FREE}",
]


def steps(form, reads, writes):
    """MERGE keeps the run-time library, which knows no components, from doing the stores."""
    buffer = form.buffer
    label = f"{buffer} {form.setup or form.actual}"
    values = f"reshape(transfer(new, mold, size({buffer})), shape({buffer}))"
    return [f"call prepare(size({buffer}) * storage_size(mold) / 8)",
            f"{buffer} = merge({values}, mold, .true.); wanted = storage()",
            *(f"{read.format(buffer)}; call check_read('{label}: {read[:20]}')" for read in reads),
            "call reset()",
            *(f"{write.format(buffer)}; call check_written('{label}: {write[:20]}')"
              for write in writes),
            "call MPI_Win_free(window)"]


def subroutine(number, form, bind_c):
    reads, writes = READS + BIND_C_READS * bind_c, WRITES + BIND_C_WRITES * bind_c
    return "\n".join([f"subroutine form{number}({'a' if form.actual else ''})", form.declarations,
                      f"{form.type} :: mold", "" if form.actual else form.setup,
                      *steps(form, reads, writes), "end subroutine"])


def program(forms, bind_c=False, length=60):
    calls = [f"{form.setup if form.actual else ''}\ncall form{number}({form.actual})"
             for number, form in enumerate(forms)]
    units = [subroutine(number, form, bind_c or not form.is_miscompiled_for_bind_c)
             for number, form in enumerate(forms)]
    return "\n".join([SHARED.format(length=length), "use shared",
                      "real(8), pointer, asynchronous :: p(:)",
                      "call MPI_Init(); call create()", *calls, "call MPI_Finalize()", "contains",
                      *units, "end", ""])


class Arrays(FortranScenario):
    def expect_pass(self, text):
        built = self.build(self.source("forms.f90", text), "-ffree-line-length-none")
        self.assertEqual(self.job_output(built, env=SETTINGS), "")

    def test_every_form_in_blocking_nonblocking_and_persistent_calls(self):
        self.expect_pass(program(FORMS))

    def test_a_long_send_outlives_the_copy_that_gfortran_makes(self):
        forms = [form for form in FORMS if form.buffer in ("from_zero", "heap%mass")]
        self.expect_pass(program(forms, length=10000))

    def test_what_gfortran_would_miscompile_is_refused(self):
        forms = [form for form in FORMS if form.is_miscompiled_for_bind_c]
        source = self.source("forms.f90", program(forms, bind_c=True))
        result = self.command(BIN / "mpifort", "-ffree-line-length-none", "-c", source)
        self.assertNotEqual(result.returncode, 0)
        self.assertEqual(len(re.findall(r"forms.f90:\d+: .*\n.*\(:\)%", result.stderr)),
                         len(forms) * len(BIND_C_READS + BIND_C_WRITES), result.stderr)
        self.assertFalse((self.folder / "forms.o").exists())
