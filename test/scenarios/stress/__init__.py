"""Stress and limits. `make soak` runs these at length."""
