"""Times 3-D Fourier transforms there and back. Their transposes are MPI_Alltoallw of subarrays."""

import numpy
from mpi4py import MPI
from mpi4py_fft import PFFT, newDistArray

world = MPI.COMM_WORLD
for edge, repeats in ((32, 500), (128, 8)):
    # A measured plan would differ from run to run.
    transform = PFFT(world, [edge] * 3, dtype=complex, planner_effort="FFTW_ESTIMATE")
    field = newDistArray(transform, False)
    field[:] = numpy.random.default_rng(world.rank).random(field.shape)
    transform.backward(transform.forward(field))
    world.Barrier()
    start = MPI.Wtime()
    for _ in range(repeats):
        again = transform.backward(transform.forward(field))
    seconds = world.allreduce(MPI.Wtime() - start, MPI.MAX)
    assert numpy.allclose(again, field)
    if world.rank == 0:
        print(f"{edge}^3 took {seconds} s")

if world.rank == 0:
    print(f"Checked on {world.size} ranks of {MPI.Get_library_version().split()[0]}")
