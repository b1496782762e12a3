"""The life of processes: forks, restarts, unloading, disconnecting and namespaces."""
