"""Tests that download other software or rebuild the project. See test/README.md."""
