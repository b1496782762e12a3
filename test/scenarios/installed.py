"""What the tests of installed copies share."""

import os

from .support import Scenario

NOBODY = 65534
LIBRARIES = {"standard": "libmpi_abi.so.1", "openmpi": "ringmpi/openmpi/libmpi.so.40"}


class Installed(Scenario):
    def assert_works_for_a_plain_user(self, mpicc, mpiexec, prefix, abi="standard"):
        """Compiles and runs an installed example. Root does that as another user."""
        home = self.folder / "home"
        home.mkdir()
        options = {"cwd": home, "env": {"HOME": str(home), "TMPDIR": str(home)}}
        if os.geteuid() == 0:
            self.folder.chmod(0o755)
            os.chown(home, NOBODY, NOBODY)
            options.update(user=NOBODY, group=NOBODY, extra_groups=[])
        self.output_of(mpicc, f"--abi={abi}",
                       prefix / "share/doc/ringmpi/docs/examples/ring.c", **options)
        self.assertEqual(self.output_of(mpiexec, "-n", 4, "./a.out", **options),
                         "The token came back from 4 ranks with the sum 6.\n")
        self.assertIn(f"{prefix}/lib/{LIBRARIES[abi]}", self.output_of("ldd", home / "a.out"))
