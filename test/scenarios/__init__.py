"""Tests that use the commands as a user would."""
