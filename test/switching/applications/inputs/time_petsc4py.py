"""Times conjugate gradients on a 3-D Poisson problem, with Jacobi's method and with multigrid."""

import itertools

from mpi4py import MPI
from petsc4py import PETSc

EDGE = 32
STEPS = [(-1, 0, 0), (1, 0, 0), (0, -1, 0), (0, 1, 0), (0, 0, -1), (0, 0, 1)]

grid = PETSc.DMDA().create([EDGE] * 3, stencil_width=1, stencil_type="star")
matrix = grid.createMat()
row, column = PETSc.Mat.Stencil(), PETSc.Mat.Stencil()
for point in itertools.product(*(range(*bounds) for bounds in grid.getRanges())):
    row.index = point
    matrix.setValueStencil(row, row, 6)
    for step in STEPS:
        column.index = near = [place + change for place, change in zip(point, step)]
        if 0 <= min(near) and max(near) < EDGE:
            matrix.setValueStencil(row, column, -1)
matrix.assemble()

expected, load, solution = (grid.createGlobalVec() for _ in range(3))
expected.setRandom()
matrix.mult(expected, load)

for name, preconditioner, repeats in (("Jacobi", "jacobi", 20), ("multigrid", "gamg", 3)):
    MPI.COMM_WORLD.Barrier()
    start = MPI.Wtime()
    for _ in range(repeats):
        solver = PETSc.KSP().create()
        solver.setOperators(matrix)
        solver.setType("cg")
        solver.setTolerances(rtol=1e-12)
        solver.getPC().setType(preconditioner)
        solver.solve(load, solution)
        solver.destroy()
    PETSc.Sys.Print(f"{name} took {MPI.Wtime() - start} s")
    assert (solution - expected).norm() < 1e-7 * expected.norm(), name

PETSc.Sys.Print(f"Checked on {MPI.COMM_WORLD.size} ranks of {MPI.Get_library_version().split()[0]}")
