"""mpiexec --check."""

from ..support import EXAMPLES
from .support import HERE, Debugging, place

FAULTS = HERE / "faults.c"
ERRORS = {
    "broadcast_before_receive": ["deadlock", "only works because of buffering"],
    "swapped_fields": ["type signatures differ", place(FAULTS, "MPI_Send("),
                       place(FAULTS, "MPI_Recv(")],
    "collective_order": ["differ in order", "rank 0 calls MPI_Bcast", "rank 1 calls MPI_Barrier"],
    "collective_root": ["differ in root", "root=0", "root=1"],
    "collective_operation": ["differ in operation", "op=MPI_SUM", "op=MPI_MAX"],
    "collective_count": ["differ in count", "sends 2 MPI_INT", "expects 1 MPI_INT"],
    "collective_type": ["differ in type signature", "1 MPI_FLOAT"],
    "changed_persistent_buffer": ["changed before completion", place(FAULTS, "MPI_Send_init")],
    "overlapping_receives": ["buffers overlap", place(FAULTS, "MPI_Irecv(ints, 4"),
                             place(FAULTS, "MPI_Irecv(ints + 3")],
    "unreceived_message": ["never received"],
    "unreceived_freed_send": ["never received", place(FAULTS, "MPI_Isend(ints, 1, MPI_INT, 1,")],
    "forgotten_request": ["never completed", place(FAULTS, "MPI_Isend(ints, 1, MPI_INT, next")],
    "abandoned_receive": ["freed, and never completed",
                          place(FAULTS, "MPI_Irecv(ints, 1, MPI_INT, 0, 0, MPI_COMM_WORLD")],
    "conflicting_puts": ["conflict within an epoch", "bytes 4 to 7 of the window of rank 0"],
    "get_after_put": ["conflict within an epoch", place(FAULTS, "MPI_Get(")],
}


class Check(Debugging):
    def test_errors(self):
        program = self.program("faults.c")
        for act, phrases in ERRORS.items():
            with self.subTest(act):
                self.assert_says(self.mpiexec("--check", "-n", 2, program, act), 1, *phrases)

    def test_warnings_come_once_and_do_not_fail_the_job(self):
        result = self.mpiexec("--check", "-n", 3, self.program("faults.c"), "leak", "race")
        self.assert_says(result, 0, f"{place(FAULTS, 'MPI_Comm_dup')}: warning: leaked handle",
                         "warning: a wildcard receive could have matched another sender")
        self.assertEqual(result.stderr.count("warning"), 2)

    def test_lookalikes_get_no_report(self):
        self.assert_ends_quietly(self.start("--check", "-n", 2, self.program("lookalikes.c")))

    def test_heat_gives_the_same_result(self):
        heat = ["-n", 4, self.compile(EXAMPLES / "heat.c"), 40, 20]
        result = self.mpiexec("--check", *heat)
        self.assertEqual((result.stderr, result.stdout), ("", self.job_output(*heat)))
