"""Solves a 2-D Poisson problem with MUMPS and with conjugate gradients, and checks the error."""

from mpi4py import MPI
from petsc4py import PETSc

EDGE = 150

matrix = PETSc.Mat().createAIJ([EDGE * EDGE] * 2, nnz=5)
for row in range(*matrix.getOwnershipRange()):
    y, x = divmod(row, EDGE)
    matrix[row, row] = 4
    for near_y, near_x in ((y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)):
        if 0 <= near_y < EDGE and 0 <= near_x < EDGE:
            matrix[row, near_y * EDGE + near_x] = -1
matrix.assemble()

expected, load = matrix.createVecs()
expected.setRandom()
matrix.mult(expected, load)

for method, preconditioner in (("preonly", "lu"), ("cg", "jacobi")):
    solver = PETSc.KSP().create()
    solver.setOperators(matrix)
    solver.setType(method)
    solver.setTolerances(rtol=1e-12)
    solver.getPC().setType(preconditioner)
    if preconditioner == "lu":
        solver.getPC().setFactorSolverType("mumps")
    solution = expected.duplicate()
    solver.solve(load, solution)
    assert (solution - expected).norm() < 1e-7 * expected.norm(), method

PETSc.Sys.Print(f"Checked on {MPI.COMM_WORLD.size} ranks of {MPI.Get_library_version().split()[0]}")
