"""Writes MPI's headers and language bindings from the API table."""
