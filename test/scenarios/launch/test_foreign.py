"""Programs that were built against another MPI, and launchers that belong to one."""

import shutil
import sys
import unittest

from .support import MPIEXEC, Launch
from ..support import BUILD

# Another MPI under a launcher that it does not know: every process is rank 0 of 1.
MOCK = """
int MPI_Init(void *argc, void *argv) { return 0; }
int MPI_Comm_size(long comm, int *size) { *size = 1; return 0; }
int MPI_Finalize(void) { return 0; }
"""
WORK = """
#include <stdio.h>
#include <stdlib.h>
int MPI_Init(void *, void *), MPI_Comm_size(long, int *), MPI_Finalize(void);
int work(void) {
    int size;
    MPI_Init(0, 0);
    MPI_Comm_size(WORLD, &size);
    printf("%d %s\\n", size, getenv("LD_AUDIT") ? "audited" : "plain");
    fflush(stdout);
    return MPI_Finalize();
}
"""
RPATH, RUNPATH = "--disable-new-dtags", "--enable-new-dtags"
HAS_MPICH_ABI = (BUILD / "lib/ringmpi/mpich/libmpi.so.12").exists()


class Foreign(Launch):
    def link(self, name, text, *flags):
        self.output_of("cc", "-fPIC", self.write("source.c", text), *flags, "-o", name)
        return self.folder / name

    def build(self, soname, tags, as_library=False):
        if not (self.folder / soname).exists():
            self.link(soname, MOCK, "-shared", f"-Wl,-soname,{soname}")
        world = "0x101" if "abi" in soname else "0x44000000"
        flags = [f"-DWORLD={world}", soname, f"-Wl,-z,now,{tags},-rpath,$ORIGIN"]
        if as_library:
            return self.link("libwork.so", WORK, "-shared", *flags)
        return self.link("program", WORK + "int main(void) { return work(); }", *flags)

    def loader_of(self, library, then=""):
        return sys.executable, "-Sc", f"import ctypes; ctypes.CDLL('{library}').work(); {then}"

    def check_redirection(self, soname):
        for tags, way in [(RUNPATH, "plain"), (RPATH, "audited")]:
            program = self.build(soname, tags)
            self.assertEqual(self.output_of(program), "1 plain\n")
            self.assertEqual(self.lines("-n", 2, program), [f"2 {way}"] * 2)
            self.assertEqual(self.lines("-n", 2, "env", "A=1", "./program"), [f"2 {way}"] * 2)

    def test_another_standard_library(self):
        self.check_redirection("libmpi_abi.so.1")

    @unittest.skipUnless(HAS_MPICH_ABI, "needs MPICH's interface")
    def test_the_sonames_of_mpich(self):
        self.check_redirection("libmpi.so.12")
        self.check_redirection("libmpich.so.12")

    @unittest.skipUnless(HAS_MPICH_ABI, "needs MPICH's interface")
    def test_mpi_behind_another_library(self):
        library = self.build("libmpi.so.12", RPATH, as_library=True)
        program = self.link("indirect", "int work(void); int main(void) { return work(); }",
                            library, "-Wl,-rpath-link,.")
        self.assertEqual(self.lines("-n", 2, program), ["2 audited"] * 2)
        self.assertEqual(self.lines("-n", 2, "--abi", "mpich", *self.loader_of(library)),
                         ["2 audited"] * 2)

    def test_a_script_that_loads_another_mpi_is_noticed(self):
        library = self.build("libmpi_abi.so.1", RPATH, as_library=True)
        script = self.loader_of(library, "import time; time.sleep(100)")
        job = self.start(MPIEXEC, "-n", 2, *script)
        self.assertIn("libmpi_abi.so.1, which is not RingMPI", job.stderr.readline())
        self.assertIn("--abi", job.stderr.readline())

    def test_open_mpi_is_explained(self):
        result = self.mpiexec("-n", 2, self.build("libmpi.so.40", RPATH))
        self.assertEqual((result.returncode, result.stdout), (126, ""))
        self.assertEqual(result.stderr.count("libmpi.so.40, which has Open MPI's own"), 1)
        library = self.build("libmpi.so.40", RPATH, as_library=True)
        result = self.mpiexec("--abi", "mpich", *self.loader_of(library))
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        self.assertIn("Open MPI's own", result.stderr)

    def test_another_launcher_is_explained(self):
        for telltale, size in [("PMI_FD", "PMI_SIZE"), ("PMIX_NAMESPACE", "OMPI_COMM_WORLD_SIZE")]:
            result = self.command(self.actor, "hello", env={telltale: "99", size: "4"})
            self.assertEqual(result.stdout, "")
            self.assertIn("another MPI's launcher started 4 copies", result.stderr)
            self.assertNotEqual(result.returncode, 0)
            self.assertEqual(self.output_of(self.actor, "hello", env={telltale: "99", size: "1"}),
                             "0 of 1\n")
            self.assertEqual(self.lines("-n", 2, self.actor, env={telltale: "99", size: "4"}), [])

    def test_a_moved_tree_uses_its_own_parts(self):
        moved = self.folder / "moved tree"
        for part in ("bin", "lib"):
            shutil.copytree(BUILD / part, moved / part, symlinks=True)
        program = self.build("libmpi_abi.so.1", RPATH)
        self.assertEqual(self.output_of(moved / "bin/mpiexec", "-n", 2, program), "2 audited\n" * 2)
        parent = "readlink /proc/$PPID/exe; exec ./actor"
        output = self.output_of(self.actor, "spawn", 1, "sh", "-c", parent,
                                env={"LD_LIBRARY_PATH": str(moved / "lib")})
        self.assertEqual(output, f"{moved.resolve()}/bin/mpiexec\n" * 2)
