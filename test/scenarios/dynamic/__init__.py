"""Jobs that spawn, or connect to each other."""
