"""Uses multiprocessing and subprocess in a rank, which starts and ends MPI as mpi4py does."""

import atexit
import ctypes
import multiprocessing
import os
import subprocess
import sys

mpi = ctypes.CDLL(os.environ["LIBRARY"])
mpi.MPI_Init(None, None)
atexit.register(mpi.MPI_Finalize)

if __name__ == "__main__":
    for method in "fork", "spawn", "forkserver":
        with multiprocessing.get_context(method).Pool(1) as pool:
            assert pool.map(abs, [-1, -2]) == [1, 2]
    subprocess.run([sys.executable, "-Sc", "import pools"], cwd=sys.path[0], check=True)
    if os.fork() == 0:
        sys.exit()
    assert os.wait()[1] == 0
    print("done")
