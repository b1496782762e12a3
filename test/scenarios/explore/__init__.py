"""mpiexec --explore and --replay."""
