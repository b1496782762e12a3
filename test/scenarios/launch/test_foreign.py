"""Programs that were built against another MPI, and launchers that belong to one."""

import shutil
import sys
import unittest
from resource import RLIMIT_NOFILE, setrlimit

from .support import Launch
from ..support import BUILD

# Another MPI under a launcher that it does not know: every process is rank 0 of 1.
MOCK = """
char ompi_mpi_comm_world[512];
int MPI_Init(void *argc, void *argv) { return 0; }
int MPI_Comm_size(long comm, int *size) { *size = 1; return 0; }
int MPI_Finalize(void) { return 0; }
"""
WORK = """
#include <stdio.h>
extern char ompi_mpi_comm_world[];
int MPI_Init(void *, void *), MPI_Comm_size(long, int *), MPI_Finalize(void);
int work(void) {
    int size;
    MPI_Init(0, 0);
    MPI_Comm_size((long)WORLD, &size);
    printf("%d\\n", size);
    fflush(stdout);
    return MPI_Finalize();
}
"""
# How MPICH, linked statically, greets its launcher.
STATIC_MPICH = """
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int main(void) {
    int fd = atoi(getenv("PMI_FD"));
    dprintf(fd, "cmd=init pmi_version=1 pmi_subversion=1\\n");
    return read(fd, &fd, 1) < 0;
}
"""
RPATH, RUNPATH = "--disable-new-dtags", "--enable-new-dtags"
WORLDS = {"libmpi_abi.so.1": "0x101", "libmpi.so.12": "0x44000000", "libmpich.so.12": "0x44000000",
          "libmpi.so.40": "ompi_mpi_comm_world"}
HAS_ALL_ABIS = all((BUILD / "lib/ringmpi" / abi).exists() for abi in ("mpich", "openmpi"))
ASK_VERSION = """
import ctypes, sys
for name in sys.argv[1:]:
    try:
        library = ctypes.CDLL(name)
    except OSError:
        continue
    text = ctypes.create_string_buffer(8192)
    library.MPI_Get_library_version(text, ctypes.byref(ctypes.c_int()))
    print(text.value.decode().split()[-2])
"""


def python(code, *words):
    return sys.executable, "-Sc", code, *words


@unittest.skipUnless(HAS_ALL_ABIS, "needs every binary interface")
class Foreign(Launch):
    def link(self, name, text, *flags):
        self.output_of("cc", "-fPIC", self.write("source.c", text), *flags, "-o", name)
        return self.folder / name

    def mock(self, soname, name=None):
        return self.link(name or soname, MOCK, "-shared", f"-Wl,-soname,{soname}")

    def build(self, soname, tags=RPATH, as_library=False):
        flags = [f"-DWORLD={WORLDS.get(soname, 0)}", self.mock(soname),
                 f"-Wl,-z,now,{tags},-rpath,$ORIGIN"]
        if as_library:
            return self.link("libwork.so", WORK, "-shared", *flags)
        return self.link("program", WORK + "int main(void) { return work(); }", *flags)

    def loader_of(self, library, then=""):
        return python(f"import ctypes; ctypes.CDLL('{library}').work(); {then}")

    def loaded_abis(self, *names, flags=(), **options):
        return self.job_output(*flags, *python(ASK_VERSION, *names), **options).split()

    def expect_failure(self, reason, *words):
        result = self.mpiexec("-n", 2, *words)
        self.assertEqual(result.returncode, 126, result.stderr)
        self.assertIn(reason, result.stderr)

    def test_programs_of_each_abi_also_behind_a_script(self):
        for soname in WORLDS:
            for tags in (RUNPATH, RPATH):
                program = self.build(soname, tags)
                self.assertEqual(self.output_of(program), "1\n")
                self.assertEqual(self.lines("-n", 2, program), ["2"] * 2)
                self.assertEqual(self.lines("-n", 2, "sh", "-c", "LD_LIBRARY_PATH=. ./program"),
                                 ["2"] * 2)

    def test_mpi_that_is_loaded_late_needs_no_flag(self):
        for soname in WORLDS:
            library = self.build(soname, as_library=True)
            self.assertEqual(self.lines("-n", 2, *self.loader_of(library)), ["2"] * 2)

    def test_full_paths_minor_versions_and_bundled_copies(self):
        for name, abi in (("libmpi.so.40.30.4", "openmpi"), ("libmpi-4f1c9a.so.12.5.1", "MPICH")):
            self.assertEqual(self.loaded_abis(self.mock(name)), [abi])
        self.assertEqual(self.loaded_abis(self.folder / "absent/libmpi.so.12"), [])

    def test_a_name_without_a_version(self):
        link = self.folder / "libmpi.so"
        link.symlink_to(self.mock("libmpi.so.40").name)
        self.assertEqual(self.loaded_abis(link), ["openmpi"])
        self.assertEqual(self.loaded_abis(link.name, env={"LD_LIBRARY_PATH": str(self.folder)}),
                         ["openmpi"])
        self.assertEqual(self.loaded_abis("libmpi.so.12", link), ["MPICH"] * 2)
        self.assertEqual(self.loaded_abis(link, flags=["--abi", "mpich"]), ["MPICH"])
        self.assertEqual(self.loaded_abis(link.name, env={"RINGMPI_ABI": "standard"}), ["standard"])

    def test_the_search_of_mpi4py_wheels_ends_on_ours(self):
        """They try these names in the environment's lib/, and then with no folder."""
        names = ["libmpi.so", "libmpi.so.12", "libmpi.so.40"]
        found = self.loaded_abis(*(self.folder / name for name in names), names[0])
        self.assertIn(found, (["MPICH"], ["openmpi"]))

    def test_an_mpi_with_no_stand_in_fails_the_job(self):
        self.expect_failure("libmpi.so.20, another MPI", self.build("libmpi.so.20"))
        renamed = self.mock("libmpi.so.12", name="libvendor.so")
        self.expect_failure("libvendor.so, another MPI", *python(ASK_VERSION, renamed))

    def test_an_mpi_behind_a_cleared_environment_fails_the_job(self):
        library = self.build("libmpi.so.40", as_library=True)
        script = self.loader_of(library, "import time; time.sleep(100)")
        self.expect_failure("libmpi.so.40, which is not RingMPI", "env", "-i", *script)

    def test_a_static_mpich_fails_the_job(self):
        self.expect_failure("started MPICH", self.link("static", STATIC_MPICH))

    def test_a_static_mpich_is_found_with_few_descriptors(self):
        result = self.mpiexec(self.link("static", STATIC_MPICH),
                              preexec_fn=lambda: setrlimit(RLIMIT_NOFILE, (60, 60)))
        self.assertIn("started MPICH", result.stderr)

    def test_cxx_bindings_load_but_may_not_be_used(self):
        data, constructor = "_ZN3MPI10COMM_WORLDE", "_ZN3MPI4CommC2Ev"
        library = self.link("libmpi_cxx.so.40", f"int {data}; void {constructor}(void) {{}}",
                            "-shared", "-Wl,-soname,libmpi_cxx.so.40")
        idle = self.link("idle", f"void {constructor}(void);\n"
                         f"int main(int n, char **v) {{ if (n > 1) {constructor}(); }}",
                         library, "-Wl,-z,now")
        self.assertEqual(self.job_output(idle), "")
        self.assertIn("uses MPI's C++ bindings", self.mpiexec(idle, "use").stderr)
        user = self.link("libuser.so", f"extern int {data}; int use(void) {{ return {data}; }}",
                         "-shared", library)
        program = self.link("program", "int main(void) { return 0; }", "-Wl,--no-as-needed",
                            library, user)
        self.expect_failure("libuser.so uses MPI's C++ bindings", program)

    def test_a_program_without_mpi_loads_what_it_would_alone(self):
        self.assertEqual(self.job_output("sh", "-c", 'echo "$LD_LIBRARY_PATH"',
                                         env={"LD_LIBRARY_PATH": "/mine"}), "/mine\n")
        maps = self.job_output("cat", "/proc/self/maps").splitlines()
        self.assertEqual(sum("libc.so" in line and " r-xp " in line for line in maps), 1)
        result = self.mpiexec("valgrind", "-q", "--error-exitcode=9", "true")
        self.assertEqual((result.returncode, result.stderr), (0, ""))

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
        self.assertEqual(self.output_of(moved / "bin/mpiexec", "-n", 2, program), "2\n" * 2)
        parent = "readlink /proc/$PPID/exe; exec ./actor"
        output = self.output_of(self.actor, "spawn", 1, "sh", "-c", parent,
                                env={"LD_LIBRARY_PATH": str(moved / "lib")})
        self.assertEqual(output, f"{moved.resolve()}/bin/mpiexec\n" * 2)
