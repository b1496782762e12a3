"""Other people's prebuilt MPI programs, run as they are."""
