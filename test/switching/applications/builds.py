"""The MPIs that the programs were built with, and how each starts a job of its own."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

from .packages import Debian

# These keep a job on this machine, even where its own name does not resolve.
HYDRA_FLAGS = ["-launcher", "fork", "-localhost", "127.0.0.1", "-genv", "UCX_TLS", "self,sm"]
OPENMPI_FLAGS = ["--allow-run-as-root", "--oversubscribe",
                 "--mca", "pml", "ob1", "--mca", "btl", "self,vader", "--mca", "osc", "^ucx"]

CORES = len({Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list").read_text()
             for cpu in os.sched_getaffinity(0)})

# By library. Intel MPI binds by itself. MPICH before version 5 may spin whatever it is told.
BINDING_FLAGS = {"Open": ["--bind-to", "core"], "MPICH": ["-bind-to", "core"], "Intel(R)": []}
YIELDING_FLAGS = {
    "Open": ["--bind-to", "none", "--mca", "mpi_yield_when_idle", "1"],
    "MPICH": ["-genv", "MPIR_CVAR_CH4_PROGRESS_THROTTLE", "1",
              "-genv", "MPIR_CVAR_CH4_PROGRESS_THROTTLE_NO_PROGRESS_COUNT", "1"],
    "Intel(R)": ["-genv", "I_MPI_SPIN_COUNT", "1", "-genv", "I_MPI_THREAD_YIELD", "2"],
}


@dataclass
class Build:
    name: str
    library: str  # the first word of its version text
    launcher: Callable  # of the program's packages

    def launcher_for(self, packages, ranks):
        """An MPI does best bound to cores, or yielding if its ranks must share them."""
        flags = BINDING_FLAGS if ranks <= CORES else YIELDING_FLAGS
        return [*self.launcher(packages), *flags[self.library]]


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
