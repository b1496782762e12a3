"""Writes HDF5 datasets in parallel with h5py, and checks them with its serial driver."""

import h5py
import numpy as np
from mpi4py import MPI

world = MPI.COMM_WORLD
rank, size = world.rank, world.size
whole = np.random.default_rng(1).integers(1000, size=(40, 200, 240)).astype(float)
width = whole.shape[2] // size
block = np.s_[:, :, rank * width:(rank + 1) * width]
layouts = {"contiguous": {}, "chunked": {"chunks": (10, 50, 40)},
           "compressed": {"chunks": (10, 50, 40), "compression": "gzip", "compression_opts": 1}}

with h5py.File("parallel.h5", "w", driver="mpio", comm=world) as file:
    file.attrs["ranks"] = size
    for name, options in layouts.items():
        dataset = file.create_dataset(name, whole.shape, dtype=float, **options)
        with dataset.collective:
            dataset[block] = whole[block]
    file.create_dataset("independent", whole.shape, dtype=float)[rank::size] = whole[rank::size]

with h5py.File("parallel.h5", "r", driver="mpio", comm=world) as file:
    for dataset in file.values():
        with dataset.collective:
            assert np.array_equal(dataset[:, rank::size], whole[:, rank::size])

if rank == 0:
    with h5py.File("parallel.h5", "r") as file:
        assert file.attrs["ranks"] == size and len(file) == 4
        assert all(np.array_equal(dataset[...], whole) for dataset in file.values())
    print(f"Checked on {size} ranks of {MPI.Get_library_version().split()[0]}")
