"""The package of `make deb`, beside Debian's Open MPI. It needs root.

apt and update-alternatives work on the real system, but in a mount namespace where every change
goes to a layer that is thrown away."""

import os
import subprocess

from ..scenarios.support import BUILD, EXAMPLES, Scenario

ENTER = """
set -e
mount -t tmpfs layers "$PWD"
cd "$PWD"
for folder in etc opt usr var; do
    mkdir $folder $folder.work
    mount -t overlay -o lowerdir=/$folder,upperdir=$folder,workdir=$folder.work overlay /$folder
done
echo ready
exec cat
"""
SYSTEM = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "DEBIAN_FRONTEND": "noninteractive"}


class Deb(Scenario):
    def setUp(self):
        super().setUp()
        self.assertEqual(os.geteuid(), 0, "Run this as root.")
        (self.folder / "layers").mkdir()
        self.holder = self.enterContext(subprocess.Popen(
            ["unshare", "--mount", "sh", "-c", ENTER], cwd=self.folder / "layers", text=True,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        self.assertEqual(self.holder.stdout.readline(), "ready\n")

    def inside(self, *words):
        return self.output_of("nsenter", "--mount", f"--target={self.holder.pid}", "--wd=.", *words,
                              env=SYSTEM)

    def mpi_files(self):
        return sorted(self.inside("find", "/etc/alternatives", "/opt", "/usr/bin", "/usr/share/man",
                                  "/usr/share/doc", "/usr/share/pkgconfig",
                                  "/usr/share/bash-completion", "-path", "*mp[id]*",
                                  "-printf", "%p %l\n").splitlines())

    def assert_default_is(self, name, library):
        self.assertIn(name, self.inside("mpiexec", "--version"))
        self.inside("mpicc", EXAMPLES / "ring.c")
        self.assertIn(library, self.inside("ldd", "a.out"))

    def test_beside_open_mpi(self):
        self.inside("apt-get", "update")
        self.inside("apt-get", "install", "-y", "--no-install-recommends", "libopenmpi-dev")
        before = self.mpi_files()
        package = max(BUILD.glob("ringmpi_*.deb"), key=lambda path: path.stat().st_mtime)
        self.inside("apt-get", "install", "-y", "--no-install-recommends", package)
        self.assert_default_is("OpenRTE", "libmpi.so.40")
        self.assertIn("from 3 ranks", self.inside("mpiexec.ringmpi", "-n", 3, "./a.out"))

        self.inside("update-alternatives", "--set", "mpi", "/usr/bin/mpicc.ringmpi")
        self.inside("update-alternatives", "--set", "mpirun", "/usr/bin/mpirun.ringmpi")
        self.assert_default_is("RingMPI", "/opt/ringmpi/lib/libmpi_abi.so.1")
        self.assertIn("from 3 ranks", self.inside("mpirun", "-n", 3, "./a.out"))
        self.assertIn("RingMPI", self.inside("zcat", "/usr/share/man/man1/mpiexec.1.gz"))

        self.inside("apt-get", "purge", "-y", "ringmpi")
        self.assert_default_is("OpenRTE", "libmpi.so.40")
        self.assertEqual(self.mpi_files(), before)
