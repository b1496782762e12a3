"""Installing the tree that is already built. test/switching has the tests that rebuild it."""

import shlex
import shutil
import unittest

from .installed import Installed
from .support import BIN, BUILD, EXAMPLES, ROOT


def files_under(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*"))


class Install(Installed):
    def make(self, *words, **options):
        return self.command("make", "-C", ROOT, "--old-file=all", f"BUILD={BUILD}", *words,
                            env={"MAKEFLAGS": "", "DPKG_DEB_COMPRESSOR_LEVEL": "1"}, **options)

    def assert_makes(self, *words, **options):
        result = self.make(*words, **options)
        self.assertEqual(result.returncode, 0, result.stderr)

    def test_staged_install_works_where_it_is_moved(self):
        self.assert_makes("install", f"DESTDIR={self.folder}/stage", "PREFIX=/opt/x", umask=0o077)
        prefix = (self.folder / "stage/opt/x").rename(self.folder / "my mpi")
        self.assert_works_for_a_plain_user(prefix / "bin/mpicc", prefix / "bin/mpiexec", prefix)
        self.assertEqual(list(prefix.glob("lib/*.so.12")), [])

    def test_uninstall_leaves_what_was_there(self):
        prefix = self.folder / "it's mine"
        (prefix / "bin").mkdir(parents=True)
        (prefix / "include").mkdir()
        (prefix / "bin/other").touch()
        for target in ("install", "install", "uninstall"):
            self.assert_makes(target, f"PREFIX={prefix}")
        self.assertEqual(files_under(prefix), ["bin", "bin/other", "include"])
        self.assertIn("not installed in", self.make("uninstall", f"PREFIX={prefix}").stderr)

    def test_another_mpi_is_not_overwritten(self):
        (self.folder / "include").mkdir()
        (self.folder / "include/mpi.h").write_text("theirs")
        result = self.make("install", f"PREFIX={self.folder}")
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("include/mpi.h is not RingMPI's", result.stderr)
        self.assertEqual(files_under(self.folder), ["include", "include/mpi.h"])

    def test_pkg_config_in_the_build_tree(self):
        flags = self.output_of("pkg-config", "--cflags", "--libs", "ringmpi",
                               env={"PKG_CONFIG_PATH": str(BUILD / "lib/pkgconfig")})
        self.output_of("cc", EXAMPLES / "ring.c", *shlex.split(flags))
        self.assertIn("from 2 ranks", self.job_output("-n", 2, "./a.out"))

    def test_every_command_has_a_manual_page(self):
        pages = {page.stem for page in (BUILD / "share/man/man1").iterdir()}
        self.assertEqual({command.name for command in BIN.iterdir()} - pages, set())

    @unittest.skipUnless(shutil.which("dpkg"), "needs dpkg")
    def test_debian_package(self):
        root = self.folder / "root"
        for folder in ("var/lib/dpkg/alternatives", "etc/alternatives", "var/log"):
            (root / folder).mkdir(parents=True)
        dpkg = ["dpkg", f"--root={root}", "--log=dpkg.log", "--force-depends", "--force-not-root",
                "--force-bad-path", "--force-script-chrootless"]
        self.assert_makes("deb")
        package = max(BUILD.glob("ringmpi_*.deb"), key=lambda path: path.stat().st_mtime)
        self.output_of(*dpkg, "--install", package)

        commands = root / "usr/bin"
        self.assert_works_for_a_plain_user(commands / "mpicc.ringmpi", commands / "mpiexec.ringmpi",
                                           root / "opt/ringmpi")
        for name, group in (("mpicc", "mpi"), ("mpiexec", "mpiexec")):
            self.assertEqual(str((commands / name).readlink()), f"/etc/alternatives/{group}")
            self.assertEqual(str((root / "etc/alternatives" / group).readlink()),
                             f"/usr/bin/{name}.ringmpi")

        self.output_of(*dpkg, "--remove", "ringmpi")
        self.assertEqual([path for path in files_under(root) if "mpi" in path], [])
