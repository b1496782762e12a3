"""RingMPI's tests."""
