"""Calls MPI from Python through the standard ABI. pytest can run it, and so can python."""

import ctypes
import os
import sys

MPI = ctypes.CDLL(os.environ["MPI_LIBRARY"])
WORLD, INT, FLOAT = (ctypes.c_void_p(handle) for handle in (0x101, 0x209, 0x210))
NUMBER = ctypes.byref(ctypes.c_int())


def receive(datatype):
    MPI.MPI_Recv(NUMBER, 1, datatype, 0, 0, WORLD, None)


def test_types():
    request = ctypes.byref(ctypes.c_void_p())
    MPI.MPI_Init(None, None)
    MPI.MPI_Isend(ctypes.byref(ctypes.c_int()), 1, INT, 0, 0, WORLD, request)
    receive(FLOAT)
    MPI.MPI_Wait(request, None)
    MPI.MPI_Finalize()


def stuck():
    receive(INT)


def bad():
    receive(None)


def crash():
    ctypes.string_at(8)


if __name__ == "__main__":
    MPI.MPI_Init(None, None)
    globals()[sys.argv[1]]()
