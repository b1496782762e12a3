"""Holds virtual time to the predictions of SimGrid. See docs/cluster.md."""
