"""Writes generated files."""

from pathlib import Path


def write_if_changed(path: Path, text: str) -> None:
    """An unchanged file keeps its time, so make rebuilds only what a change touches."""
    if path.exists() and path.read_text() == text:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
