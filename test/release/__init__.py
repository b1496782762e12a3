"""Holds this build to a release: its programs, scripts and stored files keep working."""
