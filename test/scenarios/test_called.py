"""Every function of the library is called by a test."""

import re

from .support import BUILD, ROOT, Scenario


class Called(Scenario):
    def own_text(self, source):
        """The source with its macros expanded, but none of mpi.h's declarations."""
        text = self.output_of(BUILD / "bin/mpicc", "-E", "-D_GNU_SOURCE", f"-I{ROOT}", source)
        parts = re.split(r'^# \d+ "([^"]*)".*$', text, flags=re.MULTILINE)
        return " ".join(part for file, part in zip(parts[1::2], parts[2::2])
                        if file.startswith(str(ROOT / "test")))

    def test_every_function_is_called(self):
        symbols = self.output_of("nm", "-D", "--defined-only", BUILD / "lib/libmpi_abi.so.1")
        functions = set(re.findall(r" [TW] (MPI_\w+)", symbols))
        self.assertGreater(len(functions), 660)
        sources = [*ROOT.glob("test/jobs/*/*.c"), ROOT / "test/scenarios/launch/actor.c"]
        for source in sources:
            functions -= set(re.findall(r"MPI_\w+", self.own_text(source)))
        self.assertEqual(sorted(functions), [])
