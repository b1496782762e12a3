"""Build systems find RingMPI for C, C++ and Fortran, with Open MPI and MPICH installed too."""

import os
import shlex
import shutil

from ..scenarios.support import BUILD, ROOT, Scenario
from .support import PROJECT, downloaded, search_path


class BuildSystems(Scenario):
    def setUp(self):
        super().setUp()
        shutil.copytree(PROJECT, self.folder, dirs_exist_ok=True)
        self.prefix = self.folder / "ringmpi"
        self.output_of(ROOT / "tools/package/install", BUILD, self.prefix)

    def environment(self, *, ours_first, pkg_config=()):
        others = [downloaded("OPENMPI_PREFIX"), downloaded("MPICH_PREFIX")]
        prefixes = [self.prefix] * ours_first + others
        return {"PATH": search_path(*(each / "bin" for each in prefixes), os.environ["PATH"]),
                "PKG_CONFIG_PATH": search_path(*pkg_config,
                                               *(each / "lib/pkgconfig" for each in others)),
                "MAKEFLAGS": ""}

    def assert_programs_use_ringmpi(self, folder):
        for language in ("c", "cpp", "f90"):
            output = self.output_of(self.prefix / "bin/mpiexec", "-n", 3,
                                    self.folder / folder / f"hello-{language}")
            self.assertRegex(output, r"^3 RingMPI ")

    def test_cmake_given_only_mpi_home(self):
        env = self.environment(ours_first=False)
        output = self.output_of("cmake", "-B", "out", f"-DMPI_HOME={self.prefix}", env=env)
        self.assertIn(f"Launcher: {self.prefix}/bin/mpiexec", output)
        self.assertIn("Fortran: TRUE TRUE TRUE", output)
        self.output_of("cmake", "--build", "out", env=env)
        self.assert_programs_use_ringmpi("out")

    def build_with_meson(self, env):
        self.output_of("meson", "setup", "out", env=env)
        self.output_of("meson", "compile", "-C", "out", env=env)
        self.assert_programs_use_ringmpi("out")

    def test_meson_through_the_wrappers(self):
        env = self.environment(ours_first=True)
        self.build_with_meson({**env, "PKG_CONFIG_PATH": "", "PKG_CONFIG_LIBDIR": "none"})

    def test_meson_where_pkg_config_knows_open_mpi(self):
        aliases = self.prefix / "lib/ringmpi/pkgconfig"
        self.build_with_meson(self.environment(ours_first=True, pkg_config=[aliases]))

    def test_autoconf(self):
        env = self.environment(ours_first=True)
        self.output_of("autoconf")
        self.output_of("./configure", "CC=mpicc", "CXX=mpicxx", "FC=mpifort", env=env)
        self.output_of("make", env=env)
        self.assert_programs_use_ringmpi(".")

    def test_pkg_config(self):
        env = self.environment(ours_first=False, pkg_config=[self.prefix / "lib/pkgconfig"])
        for compiler, language, package in (("cc", "c", "mpi-c"), ("c++", "cpp", "mpi-cxx"),
                                            ("gfortran", "f90", "mpi-fort")):
            flags = shlex.split(self.output_of("pkg-config", "--cflags", "--libs", package,
                                               env=env))
            self.output_of(compiler, f"hello.{language}", *flags, "-o", f"hello-{language}")
        self.assert_programs_use_ringmpi(".")
