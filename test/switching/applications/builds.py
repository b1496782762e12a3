"""The MPIs that the programs were built with, and how each starts a job of its own."""

from dataclasses import dataclass
from typing import Callable

from .packages import Debian

# These keep a job on this machine, even where its own name does not resolve.
HYDRA_FLAGS = ["-launcher", "fork", "-localhost", "127.0.0.1", "-genv", "UCX_TLS", "self,sm"]
OPENMPI_FLAGS = ["--allow-run-as-root", "--oversubscribe", "--bind-to", "none",
                 "--mca", "pml", "ob1", "--mca", "btl", "self,vader", "--mca", "osc", "^ucx",
                 "--mca", "mpi_yield_when_idle", "1"]


@dataclass
class Build:
    name: str
    library: str  # the first word of its version text
    launcher: Callable  # of the program's packages


def debian_openmpi(_):
    """Open MPI looks for its parts in /usr unless it is told otherwise."""
    Debian("openmpi-bin", "libopenmpi3", "openmpi-common", "libpmix2").download()
    usr, lib = Debian.root / "usr", Debian.lib / "openmpi/lib"
    return ["env", f"OPAL_PREFIX={usr}", f"OPAL_LIBDIR={lib}", f"OPAL_PKGLIBDIR={lib}/openmpi3",
            f"PMIX_MCA_mca_base_component_path={Debian.lib}/pmix2/lib/pmix",
            Debian.bin / "mpiexec.openmpi", *OPENMPI_FLAGS, "--mca", "plm", "isolated"]


def debian_mpich(_):
    Debian("mpich").download()
    return [Debian.bin / "mpiexec.mpich", *HYDRA_FLAGS]


def conda_openmpi(packages):
    return [packages.bin / "mpiexec", *OPENMPI_FLAGS]


def conda_hydra(packages):
    return [packages.bin / "mpiexec", *HYDRA_FLAGS]


DEBIAN_OPENMPI = Build("debian-openmpi", "Open", debian_openmpi)
DEBIAN_MPICH = Build("debian-mpich", "MPICH", debian_mpich)
CONDA_OPENMPI = Build("conda-openmpi", "Open", conda_openmpi)
CONDA_MPICH = Build("conda-mpich", "MPICH", conda_hydra)
CONDA_INTEL = Build("conda-intel", "Intel(R)", conda_hydra)
