# MPI's state, threads and signal handlers last until the process ends, so dlclose() must not unmap
# the library.
LIBRARY_LIBS += -Wl,-z,nodelete
