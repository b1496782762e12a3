"""Programs that `mpicc --check` builds."""
