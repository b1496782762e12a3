"""RingMPI builds and installs from a tarball and from a clone, and then needs neither."""

import os
import shutil
import unittest

from ..scenarios.installed import Installed
from ..scenarios.support import ROOT


class FromSource(Installed):
    def install_and_try(self, source, abi, *settings):
        prefix = self.folder / "prefix"
        self.output_of("make", "-C", source, f"-j{os.cpu_count()}", "install", "BUILD=build",
                       "CFLAGS=-O0", f"ABIS={abi}", f"PREFIX={prefix}", *settings,
                       env={"MAKEFLAGS": ""})
        shutil.rmtree(source)
        self.assert_works_for_a_plain_user(prefix / "bin/mpicc", prefix / "bin/mpiexec", prefix,
                                           abi)

    def test_tarball_with_clang(self):
        self.output_of("make", "-C", ROOT, "dist-source", f"BUILD={self.folder}",
                       env={"MAKEFLAGS": ""})
        [tarball] = self.folder.glob("ringmpi-*.tar.gz")
        self.output_of("tar", "xf", tarball)
        self.install_and_try(self.folder / tarball.name.removesuffix(".tar.gz"), "openmpi",
                             "CC=clang", "WERROR=-Werror")

    @unittest.skipIf(os.environ.get("CI"), "CI builds and installs a clean clone anyway")
    def test_clone(self):
        self.output_of("git", "clone", ROOT.as_uri(), "clone")
        self.install_and_try(self.folder / "clone", "standard", "FC=")
