"""The package of `make conda`, from its local channel."""

from ..scenarios.support import BUILD
from .support import Package


class Conda(Package):
    def test_install_and_remove(self):
        prefix = self.folder / "env"
        # A cache of its own holds no earlier build of the same version.
        env = {"CONDA_PKGS_DIRS": str(self.folder / "cache")}
        self.output_of("micromamba", "create", "-y", "-p", prefix, "--override-channels",
                       "-c", (BUILD / "channel").as_uri(), "ringmpi", env=env)
        self.assert_is_complete(prefix)
        self.output_of("micromamba", "remove", "-y", "-p", prefix, "ringmpi", env=env)
        self.assertEqual([path for path in prefix.rglob("*mpi*") if not path.is_dir()], [])
