"""Our header and libraries for Open MPI's ABI agree with those of Open MPI 5."""

import re

from ..scenarios.support import BUILD, Scenario
from .support import downloaded

OURS = BUILD / "lib/ringmpi/openmpi"
LIBRARIES = ["libmpi.so.40", "libmpi_mpifh.so.40", "libmpi_usempi_ignore_tkr.so.40",
             "libmpi_usempif08.so.40"]
LAYOUT = ["sizeof(MPI_Status)", "_Alignof(MPI_Status)", "offsetof(MPI_Status, MPI_SOURCE)",
          "offsetof(MPI_Status, MPI_TAG)", "offsetof(MPI_Status, MPI_ERROR)"]
# What a program can import through the headers and modules. Open MPI misspells one name.
PUBLIC = re.compile(r"P?MPIX?_[A-Z][a-z_0-9]*[a-z](?<!_f)|OMPI_C_\w+|__mpi_(?!.*iso_c)\w+"
                    r"|p?mpix?_(?!ineighbor_alltoallv_init)\w+[^_]_(?<!_f90_)")


def parameters(*paths):
    text = "".join(path.read_text() for path in paths)
    return {name: sum(map(int, re.findall(r"-?\d+", value)))
            for name, value in re.findall(r"(?i)parameter *\( *(MPI_\w+) *= *([-\d]+) *\)", text)}


class Facts(Scenario):
    def setUp(self):
        super().setUp()
        self.prefix = downloaded("OPENMPI_PREFIX")
        self.includes = [self.prefix / "include", BUILD / "include/ringmpi-openmpi"]

    def preprocess(self, include, text, *flags):
        return self.output_of("cc", f"-I{include}", "-E", "-P", *flags, "-xc", "-",
                              input="#include <mpi.h>\n" + text)

    def values(self, include, names):
        """A symbol's name for a constant that is an address, and otherwise the number."""
        lines = self.preprocess(include, "".join(f"@{name}\n" for name in names)).split("@")[1:]
        symbols = [re.search(r"(?:ompi|OMPI_C)_\w+", line) for line in lines]
        values = {name: match[0] for name, match in zip(names, symbols) if match}
        numbers = [name for name in names if name not in values] + LAYOUT
        body = "".join(f'printf("%ld\\n", (long)({each}));' for each in numbers)
        self.output_of("cc", f"-I{include}", "-xc", "-", "-o", "values",
                       input=f"#include <mpi.h>\n#include <stdio.h>\nint main() {{ {body} }}")
        return values | dict(zip(numbers, self.output_of("./values").split()))

    def sizes(self, folder):
        table = self.output_of("nm", "-DP", "--defined-only",
                               *(folder / name for name in LIBRARIES))
        return {row[0]: row[3:] for row in map(str.split, table.splitlines())}

    def test_constants_of_c(self):
        theirs, ours = (self.preprocess(each, "", "-dD") for each in self.includes)
        removed = re.findall(r"#define (\w+) THIS_SYMBOL_WAS_REMOVED", theirs)
        names = [name for name in re.findall(r"#define (MPI_\w+) ", ours)
                 if re.search(rf"\b{name}\b", theirs) and name not in removed
                 and not re.search(rf"#if.*\n.*\b{name}\b", theirs)]
        self.assertGreater(len(names), 280)
        self.assertEqual(*(self.values(each, names) for each in self.includes))

    def test_constants_of_fortran(self):
        theirs = parameters(*self.includes[0].glob("mpif-*.h"))
        ours = parameters(self.includes[1] / "mpif.h")
        self.assertGreater(len(theirs.keys() & ours.keys()), 250)
        self.assertEqual([name for name in ours if theirs.get(name, ours[name]) != ours[name]], [])

    def test_every_public_symbol_is_there_and_objects_have_their_size(self):
        theirs, ours = self.sizes(self.prefix / "lib"), self.sizes(OURS)
        self.assertEqual(set(filter(PUBLIC.fullmatch, theirs)) - set(ours), set())
        header = self.preprocess(self.includes[0], "", "-dD")
        objects = set(re.findall(r"OMPI_PREDEFINED_GLOBAL\( *MPI_\w+, *(\w+)\)", header))
        objects |= {name for name in theirs if re.fullmatch(r"mpi_fortran_\w+[^_]_", name)}
        self.assertGreater(len(objects), 100)
        self.assertEqual({name: ours.get(name) for name in objects},
                         {name: theirs[name] for name in objects})
