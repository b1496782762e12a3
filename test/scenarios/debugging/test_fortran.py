"""Reports on Fortran programs name the Fortran line."""

import signal
import unittest

from ..support import BUILD
from .support import HERE, Debugging, place

SOURCE = HERE / "wrong.f90"


@unittest.skipUnless((BUILD / "include/mpi_f08.mod").exists(), "RingMPI was built without Fortran")
class Fortran(Debugging):
    def test_reports(self):
        job = ["-n", 2, self.compile(SOURCE, wrapper="mpifort")]
        self.assert_says(self.mpiexec("--trace", "t.json", *job, "deadlock"), 1,
                         "datatype=MPI_INTEGER, source=1, tag=3", place(SOURCE, "MPI_Recv(number"))
        self.assertIn(place(SOURCE, "MPI_Comm_rank"), (self.folder / "t.json").read_text())
        self.assert_says(self.mpiexec("--check", *job, "types"), 1, "1 MPI_INTEGER", "1 MPI_REAL",
                         place(SOURCE, "MPI_Send"), place(SOURCE, "MPI_Recv(fraction"))
        self.assert_says(self.mpiexec("--check", *job, "root"), 1, "differ in root",
                         place(SOURCE, "MPI_Bcast"))
        self.assert_says(self.mpiexec(*job, "crash"), 128 + signal.SIGSEGV, "stack of rank 1",
                         place(SOURCE, "nowhere = 1"))
