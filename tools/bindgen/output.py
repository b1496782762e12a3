"""Shapes generated text, and writes it."""

from pathlib import Path
from typing import List


def fill(template: Path, **parts: str) -> str:
    """Puts each part in the place of its @NAME@."""
    text = template.read_text()
    for name, part in parts.items():
        text = text.replace(f"@{name}@", part.strip("\n"))
    return text


def c_function(signature: str, body: List[str]) -> str:
    return signature + "\n{\n" + "".join(f"    {line}\n" for line in body) + "}\n"


def write_if_changed(path: Path, text: str) -> None:
    """An unchanged file keeps its time, so make rebuilds only what a change touches."""
    if path.exists() and path.read_text() == text:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
