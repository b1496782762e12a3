"""Each binary interface's header and libraries are what programs expect."""

import re
import unittest
from fnmatch import fnmatchcase

from .support import BIN, BUILD, ROOT, Scenario

MPICH = BUILD / "lib/ringmpi/mpich"
OPENMPI = BUILD / "lib/ringmpi/openmpi"
LIBRARIES = {abi: library for abi, library in (("standard", BUILD / "lib/libmpi_abi.so.1"),
                                               ("mpich", MPICH / "libmpi.so.12"),
                                               ("openmpi", OPENMPI / "libmpi.so.40"))
             if library.exists()}
# Fortran's sentinels, what the Fortran library calls, and the peers' extensions.
UNDECLARED = re.compile(r"mpipriv._|mpifcmb._|mpi_fortran_\w+|MPIR_F08_\w+|ringmpi_\w+|P?MPIX_\w+"
                        r"|P?MPI_Session_set_info|ompi_mpi_(\w*short_float\w*|cxx_sfltcplex)")
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wundef", "-Wconversion", "-Werror"]

PREBUILT = """
#include <mpi.h>
#include <stdio.h>
int MPIX_Wait_enqueue(MPI_Request *request, MPI_Status *status);
int MPIX_Query_cuda_support(void);
int main(void)
{
    int key, found, *value;
    MPI_Comm copy;
    MPI_Init(NULL, NULL);
    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, &key, NULL);
    MPI_Comm_set_attr(0x44000000, key, &key);
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    MPI_Comm_get_attr(copy, key, &value, &found);
    printf("%d %d %d %d\\n", found && value == &key, MPI_UNWEIGHTED != MPI_WEIGHTS_EMPTY,
           MPIX_Wait_enqueue(NULL, NULL) == MPI_ERR_UNSUPPORTED_OPERATION,
           MPIX_Query_cuda_support());
    return MPI_Finalize();
}
"""


class Headers(Scenario):
    def test_header_and_its_constants_raise_no_warning(self):
        for abi in LIBRARIES:
            macros = self.preprocess(abi, "-dM")
            uses = "".join(f"(void)({name});\n"
                           for name in re.findall(r"^#define (MPI_\w+) ", macros, re.M))
            source = f"#include <mpi.h>\nint main(void)\n{{\n{uses}return 0;\n}}\n"
            for wrapper, language, standard in (("mpicc", "c", "c99"), ("mpicc", "c", "c17"),
                                                ("mpicxx", "c++", "c++11")):
                self.output_of(BIN / wrapper, f"--abi={abi}", f"-std={standard}", *WARNINGS,
                               "-fsyntax-only", "-x", language, "-", input=source)

    def test_library_exports_what_the_header_declares(self):
        for abi, library in LIBRARIES.items():
            header = self.preprocess(abi, "-P")
            declared = {*re.findall(r"^\w+ (P?MPIR?_\w+)\(", header, re.M),
                        *re.findall(r"^extern .*\b((?:MPIR?|ompi)_\w+);", header, re.M)}
            symbols = self.output_of("nm", "-Dj", "--defined-only", library).split()
            self.assertEqual({name for name in symbols if re.match("P?MPI|[a-z]", name)
                              and not UNDECLARED.fullmatch(name)}, declared, abi)

    def test_libraries_never_call_a_name_that_a_profiler_may_define(self):
        for library in LIBRARIES.values():
            for path in (library, *library.parent.glob("libmpifort.so")):
                relocations = self.output_of("readelf", "--relocs", "--wide", path)
                self.assertEqual(re.findall(r"JUMP_SLOT.* (MPI_\w+)", relocations), [], path)

    def test_handle_conversions_need_no_function_that_other_libraries_lack(self):
        kinds = "Comm Errhandler Group Info Message Op Request Session Type Win".split()
        trips = " + ".join(f"MPI_{kind}_c2f(MPI_{kind}_f2c(n))" for kind in kinds)
        source = f"#include <mpi.h>\nint sum(MPI_Fint n) {{ return {trips}; }}\n"
        for abi in LIBRARIES.keys() - {"openmpi"}:
            assembly = self.output_of(BIN / "mpicc", f"--abi={abi}", *WARNINGS, "-S", "-o", "-",
                                      "-xc", "-", input=source)
            self.assertNotRegex(assembly, "_c2f|_f2c" if abi == "standard" else "MPI_")

    def preprocess(self, abi, flag):
        return self.output_of(BIN / "mpicc", f"--abi={abi}", "-E", flag, "-xc", "-",
                              input="#include <mpi.h>\n")


class Extensions(Scenario):
    def test_those_that_we_have_work_and_the_others_say_so(self):
        for abi in LIBRARIES.keys() - {"standard"}:
            program = self.compile(ROOT / "test/scenarios/programs/extensions.c", f"--abi={abi}",
                                   f"-I{ROOT}")
            for flags in ([], ["--check"]):
                result = self.mpiexec("-n", 3, *flags, program)
                self.assertEqual(result.returncode, 0, result.stderr)
                self.assertIn("MPIX_Comm_revoke is an extension that RingMPI lacks", result.stderr)

    def test_the_manual_lists_each_one_that_we_lack(self):
        lacking = re.findall(r"^LACKING\w*\((\w+)\)", (ROOT / "lib/abi/extensions.c").read_text(),
                             re.M)
        listed = re.findall(r"`(\w+\*?)`", (ROOT / "docs/abi.md").read_text())
        self.assertGreater(len(lacking), 30)
        self.assertEqual([name for name in lacking
                          if not any(fnmatchcase(name, pattern) for pattern in listed)], [])


@unittest.skipUnless("mpich" in LIBRARIES, "MPICH's interface was not built")
class Mpich(Scenario):
    def test_program_finds_every_library_and_extension(self):
        (self.folder / "prebuilt.c").write_text(PREBUILT)
        names = ["libmpich.so.12", "libmpicxx.so.12", "libmpichcxx.so.12"]
        if (MPICH / "libmpifort.so").exists():
            names += ["libmpifort.so.12", "libmpichfort.so.12"]
        program = self.compile(self.folder / "prebuilt.c", "--abi=mpich", "-Wl,--no-as-needed",
                               *(f"-l:{name}" for name in names))
        self.assertEqual(self.job_output("-n", 1, program), "1 1 1 0\n")

    def test_libraries_are_off_the_default_path(self):
        self.assertEqual(list((BUILD / "lib").glob("*.so.12*")), [])
