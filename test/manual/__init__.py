"""Runs the commands that the manual shows. test/README.md gives the rules for a page."""
