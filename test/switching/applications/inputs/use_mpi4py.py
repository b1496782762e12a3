"""Uses the main parts of mpi4py, and checks each result."""

import numpy as np
from mpi4py import MPI

world = MPI.COMM_WORLD
rank, size = world.rank, world.size
right, left = (rank + 1) % size, (rank - 1) % size

for length in (1, 1000, 300000):
    for _ in range(20):
        assert world.sendrecv(list(range(rank, rank + length // 100)), right, source=left) \
            == list(range(left, left + length // 100))
        total = np.empty(length)
        world.Allreduce(np.arange(length, dtype=float) + rank, total)
        assert np.array_equal(total, size * np.arange(length) + sum(range(size)))

for step in range(1000):
    assert world.bcast({"step": step} if rank == step % size else None, step % size)["step"] == step
assert world.alltoall([(rank, to) for to in range(size)]) == [(at, rank) for at in range(size)]

matrix = np.full((8, 8), rank, dtype=np.int32)
column = MPI.INT32_T.Create_vector(8, 1, 8).Commit()
ring = world.Create_cart([size], periods=[True])
source, target = ring.Shift(0, 1)
ring.Sendrecv_replace([matrix, 1, column], target, source=source)
assert (matrix[:, 0] == left).all() and (matrix[:, 1:] == rank).all()
column.Free()
ring.Free()

counter = np.zeros(1, dtype=np.int64)
window = MPI.Win.Create(counter, comm=world)
window.Fence()
window.Accumulate(np.array([rank + 1], dtype=np.int64), 0)
window.Fence()
assert rank > 0 or counter[0] == size * (size + 1) // 2
window.Free()

if rank == 0:
    print(f"Checked on {size} ranks of {MPI.Get_library_version().split()[0]}")
