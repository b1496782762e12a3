"""Deadlock reports, --check, --shuffle, traces, reports and mpips."""
