"""Partitions many meshes with DOLFINx, solves a Poisson problem, and checks the error."""

import numpy as np
import ufl
from dolfinx import fem, io, mesh
from dolfinx.fem.petsc import LinearProblem
from mpi4py import MPI

world = MPI.COMM_WORLD

# Each mesh makes communicators, and finds its neighbours with wildcard receives. That hangs
# if a rank can leave a constructor of communicators before the others have entered it.
for edge in range(10, 40):
    square = mesh.create_unit_square(world, edge, edge)
    square.topology.create_connectivity(1, 2)
    space = fem.functionspace(square, ("Lagrange", 2))
    assert space.dofmap.index_map.size_global == (2 * edge + 1) ** 2

# Quadratic elements hold this solution exactly.
exact = fem.Function(space)
exact.interpolate(lambda point: point[0] ** 2 - 3 * point[1] ** 2)
border = fem.locate_dofs_topological(space, 1, mesh.exterior_facet_indices(square.topology))
trial, test = ufl.TrialFunction(space), ufl.TestFunction(space)
problem = LinearProblem(ufl.inner(ufl.grad(trial), ufl.grad(test)) * ufl.dx, 4 * test * ufl.dx,
                        bcs=[fem.dirichletbc(exact, border)], petsc_options_prefix="poisson_",
                        petsc_options={"ksp_type": "cg", "pc_type": "hypre", "ksp_rtol": 1e-12})
assert np.allclose(problem.solve().x.array, exact.x.array, atol=1e-8)

with io.XDMFFile(world, "square.xdmf", "w") as file:
    file.write_mesh(square)
with io.XDMFFile(world, "square.xdmf", "r") as file:
    assert file.read_mesh().topology.index_map(2).size_global == 2 * edge ** 2

if world.rank == 0:
    print(f"Checked on {world.size} ranks of {MPI.Get_library_version().split()[0]}")
